// The page: clicks in, lights out, and the leaderboard. The rules are in rules.js.
import { Lights } from './rules.js';
import { Client, Playback, Recorder } from './runjudge.js';

const SERVER = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:8080';

const manifest = await (await fetch('game.json')).json();
const client = new Client(SERVER);
const element = (id) => document.getElementById(id);
const say = (text) => { element('status').textContent = text; };
let game = null;
let recorder = null;

function button(text, onclick) {
    return Object.assign(document.createElement('button'), { textContent: text, onclick });
}

function begin(setup) {
    game = new Lights(setup);
    element('grid').style.gridTemplateColumns = `repeat(${game.size}, 1fr)`;
    element('grid').replaceChildren(...game.lit.map((_, cell) => {
        const column = cell % game.size, row = Math.floor(cell / game.size);
        const light = button('', () => press([1, column, row]));
        light.setAttribute('aria-label', `Row ${row + 1}, column ${column + 1}`);
        return light;
    }));
    draw();
}

function draw() {
    game.lit.forEach((on, cell) => element('grid').children[cell].setAttribute('aria-pressed', on));
    say(`Moves: ${game.moves}`);
}

async function play(event) {
    event.preventDefault();
    const registered = await client.register(element('name').value);
    if (!registered.ok && registered.code !== 'offline') return say(registered.detail);
    const ticket = await client.ticket(manifest.id);
    recorder = new Recorder(manifest, { ticket, hashEvery: 1 });
    begin(recorder);
    // The board takes only today's puzzle, whose seed comes with the ticket.
    if (!ticket) say('Offline: this one is for practice.');
}

async function press(lanes) {
    if (!recorder?.record(lanes)) return;
    const outcome = game.step(lanes);
    if (recorder.hashDue()) recorder.addHash(game.hash());
    client.seal(recorder);
    draw();
    if (outcome === 'playing') return;
    const replay = recorder.replay(game.score());
    recorder = null;
    if (!replay.ticket) return say('Solved.');
    const reply = await client.submit(manifest.id, replay);
    if (reply.ok) say(`Your run is ${reply.body.status}.`);
    else say(`${reply.queued ? 'Saved for later. ' : ''}${reply.detail}`);
    await showBoard();
}

async function watch(run) {
    const reply = await client.download(run);
    if (!reply.ok) return say(reply.detail);
    const playback = await Playback.fromReplay(reply.body, manifest);
    recorder = null;
    begin(playback);
    for (let shown = game, lanes; (lanes = playback.next());) {
        await new Promise((resolve) => { setTimeout(resolve, 400); });
        if (game !== shown) return;
        game.step(lanes);
        draw();
    }
}

async function showBoard() {
    let reply = client.player && await client.aroundMe(manifest.id);
    if (!reply?.ok) reply = await client.entries(manifest.id, { limit: 9 });
    element('board').replaceChildren(...(reply.body.entries ?? []).map((entry) => {
        const item = Object.assign(document.createElement('li'), { value: entry.rank });
        item.append(`${entry.player.name}: ${entry.value} moves `);
        // Others' solutions stay hidden until the day is over.
        if (entry.player.id === client.player?.id) item.append(button('Watch', () => watch(entry.run)));
        return item;
    }));
}

function showPlayer(player) {
    element('name').value = player?.name ?? '';
    element('name').readOnly = Boolean(player);
}

async function welcome(signingIn) {
    const reply = await signingIn;
    say(reply.ok ? `Welcome, ${reply.body.name}.` : reply.detail);
    await showBoard();
}

async function showLinkCode() {
    const reply = await client.linkCode();
    say(reply.ok ? `Type ${reply.body.code} on your other device.` : 'Play here first.');
}

function openBrowser({ url, check }) {
    // A browser may block the new tab, so there is a link too.
    const link = Object.assign(document.createElement('a'), { href: url, target: '_blank' });
    link.append(`Go on in the new tab, which should show ${check}.`);
    element('status').replaceChildren(link);
    link.click();
}

async function offerSignIns() {
    const { providers = [] } = (await client.request('GET', '/v1/providers')).body;
    const offers = providers.filter(({ browser }) => browser).map(({ id, title }) =>
        button(`Sign in with ${title}`, () => welcome(client.signIn(id, openBrowser))));
    element('account').append(button('Show a code', showLinkCode), ...offers);
}

client.onPlayer = showPlayer;
showPlayer(client.player);
element('start').onsubmit = play;
element('link').onsubmit = (event) => {
    event.preventDefault();
    welcome(client.link(element('code').value));
};
await Promise.all([offerSignIns(), client.flush()]);
await showBoard();

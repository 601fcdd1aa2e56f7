import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { CLIENT, OpenId } from "./openid.js";
import {
  assertAccessible,
  bot,
  button,
  cabinet,
  link,
  saved,
  shows,
  signIn,
  Site,
} from "./support.js";

const site = new Site();
const openid = new OpenId();
before(async () => {
  await site.start();
  await openid.start(site.url);
});
after(() => Promise.all([site.stop(), openid.stop()]));

const open = (t, path) => site.open(t, path, { expected: new RegExp(`^${openid.url}/`) });
const rows = (page, table) => page.getByRole("group", { name: table }).locator("tbody tr");
const signInRoute = (body) => site.request("POST", "/v1/sign-ins", body);

async function inDialog(page, verb, fields = {}) {
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(fields)) await dialog.getByLabel(label).fill(text);
  await button(dialog, verb).click();
  await dialog.waitFor({ state: "detached" });
}

async function typeCode(page, code) {
  await page.getByLabel("Link code or recovery code").fill(code);
  await page.keyboard.press("Enter");
}

async function signOut(page) {
  await button(page, "Sign out").click();
  await inDialog(page, "Sign out here");
}

test("an owner sets up providers, and players sign in with a real OpenID server", async (t) => {
  const page = await open(t, "/admin/providers");
  await signIn(page);
  await link(page, "Add OpenID Connect").click();
  for (const [name, text] of Object.entries({ title: "Studio", issuer: openid.url, ...CLIENT }))
    await page.getByLabel(name.replace("_", " ")).fill(text);
  await button(page, "Save").click();
  await link(page, "Studio").click();
  await button(page, "Save").click(); // without the secret, which stays
  await rows(page, "Providers").getByText(`${site.url}/sign-in/oidc`).waitFor();
  await site.request("PUT", "/v1/admin/providers/itch", {
    client_id: "1",
    authorize_url: `${openid.url}/user/oauth`,
    user_url: `${openid.url}/profile`,
  });
  await site.putBoard("members", { signed_in: true });

  await t.test("a refusal at the provider reaches the page and the game", async () => {
    const begun = await signInRoute({ provider: "oidc" });
    await page.goto(begun.url);
    await page.getByRole("alert").getByText("cancelled or refused there").waitFor();
    await link(page, "Begin again").waitFor();
    assert.equal((await signInRoute({ wait: begun.wait })).code, "unauthorized");
  });

  await t.test("a board that requires it leads there and back", async () => {
    openid.person = "kim";
    await page.goto(`${site.url}/play?board=members`);
    await button(page, "Start").click();
    await link(page.getByRole("alert"), "Sign in").click();
    await button(page, "Sign in with Studio").click();
    assert.equal(
      await page.getByLabel("Your name on the boards").inputValue(),
      "kim of the studio",
    );
    assert.equal(page.url(), `${site.url}/sign-in/oidc`);
    await page.getByLabel("Your name on the boards").fill("Kim");
    await button(page, "Continue").click();
    await button(page, "Start").click();
    await cabinet(page, "playing").waitFor();
    await shows(page.locator(".me"), "Kim");
  });

  await t.test("a desktop game gets its token only after a yes in the browser", async () => {
    const [declined, begun] = await Promise.all(
      [1, 2].map(() => signInRoute({ provider: "oidc" })),
    );
    await page.goto(declined.url);
    await button(page, "Cancel").click();
    await page.getByText("Nothing was signed in.").waitFor();
    assert.equal((await signInRoute({ wait: declined.wait })).code, "unauthorized");

    await page.goto(begun.url);
    await shows(page.locator(".code"), begun.check);
    await page.reload();
    await shows(page.locator(".code"), begun.check);
    await assertAccessible(page);
    assert.equal((await signInRoute({ wait: begun.wait })).token, undefined);
    await button(page, "Continue").click();
    await page.getByText("go back to the game").waitFor();
    assert.equal((await signInRoute({ wait: begun.wait })).name, "Kim");
  });

  await t.test("a second provider is added, and signs in the same player", async () => {
    await page.goto(`${site.url}/account`);
    await button(page, "Add itch.io").click();
    await rows(page, "Accounts").getByText("itch.io").waitFor();
    await shows(rows(page, "Accounts").locator("td:first-child"), "Studio", "itch.io");
    await signOut(page);
    await button(page, "Sign in with itch.io").click();
    await page.locator(".me", { hasText: "Kim" }).waitFor();
    await button(rows(page, "Accounts").last(), "Remove").click();
    await button(page, "Add itch.io").waitFor();
    await button(page, "Remove").click();
    await page.getByRole("alert").getByText("only an admin").waitFor();
  });
});

test("a player links, ends and recovers devices, and downloads their data", async (t) => {
  const page = await open(t, "/account");
  await page.getByLabel("Your name").fill("<b>Lou");
  await button(page, "Register").click();
  const recovery = await page.locator(".code").textContent();
  await button(page, "Link another device").click();
  const code = await page
    .getByRole("status")
    .filter({ hasText: "Type this" })
    .locator(".code")
    .textContent();
  const game = await signInRoute({ code, device: "<i>Deck" });
  await assertAccessible(page);

  await signOut(page);
  await typeCode(page, "0000-0000");
  await page.getByRole("alert").getByText("That link code is wrong").waitFor();
  await typeCode(page, recovery.toLowerCase());
  await shows(rows(page, "Devices").locator("bdi"), "Chrome on Linux", "<i>Deck");
  await button(page, "Sign it out").click();
  await shows(rows(page, "Devices").locator("bdi"), "Chrome on Linux");
  await button(page, "New recovery code").click();
  await inDialog(page, "Make it");
  assert.equal((await signInRoute({ recovery })).code, "unauthorized");
  const data = JSON.parse(await saved(page, button(page, "Download my data")));
  assert.deepEqual([data.player.id, data.player.name], [game.id, "<b>Lou"]);

  await site.request("DELETE", `/v1/admin/players/${game.id}/tokens`);
  await page.reload();
  const issued = await site.request("POST", `/v1/admin/players/${game.id}/link-codes`);
  await typeCode(page, issued.code);
  await shows(page.locator(".me"), "<b>Lou");
});

test("a moderator works under their own key until it is revoked", async (t) => {
  const player = await site.request("POST", "/v1/players", { name: "rude" });
  const run = await site.upload("shmup", "their guest", bot(1, 60));
  const page = await open(t, "/admin/keys");
  await signIn(page);
  await page.getByLabel("Name").fill("Morgan");
  await button(page, "Add a key").click();
  const token = await page.locator(".code").textContent();
  await button(page, "Sign out").click();
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await shows(page.locator("h1"), "Not for this key");
  await shows(page.locator(".tabs a"), "Queue", "Runs", "Players", "Rejections", "Audit log");

  await page.goto(`${site.url}/admin/players/${player.id}`);
  for (const [verb, fields] of [
    ["Rename", { Name: "polite", Reason: "rude" }],
    ["Set external id", { "External id": "account:1" }],
    ["Merge", { "The other player's id": `${site.url}/players/${run.player.id}?limit=5` }],
    ["Sign out everywhere"],
    ["Issue a link code"],
  ]) {
    await button(page, verb).click();
    await inDialog(page, verb, fields);
  }
  const code = await page.locator(".code").textContent();
  assert.equal((await signInRoute({ code })).name, "polite");
  await shows(rows(page, "Events").locator("td:nth-child(2)"), ...Array(5).fill("Morgan"));
  const data = JSON.parse(await saved(page, button(page, "Download data")));
  assert.deepEqual([data.player.external_id, data.runs[0].run.id], ["account:1", run.id]);
  await assertAccessible(page);

  await link(page.locator(".tabs"), "Players").click();
  await link(page, "Refused words").click();
  await page.getByLabel("Refused anywhere").fill("rude\nmean");
  await button(page, "Save").click();
  await page.getByText("Saved.").waitFor();
  assert.equal((await site.request("POST", "/v1/players", { name: "M3an" })).code, "name_taken");

  await button(page, "Sign out").click();
  await signIn(page);
  await link(page, "Keys").click();
  await button(page, "Revoke").click();
  await inDialog(page, "Revoke it");
  const asMorgan = { headers: { Authorization: `Bearer ${token}` } };
  assert.equal((await fetch(`${site.url}/v1/admin/me`, asMorgan)).status, 401);
});

test("an admin ends one device, and bans or erases one guest of several", async (t) => {
  const player = await site.request("POST", "/v1/players", { name: "robbed" });
  await signInRoute({ recovery: player.recovery, device: "the thief's" });
  const page = await open(t, `/admin/players/${player.id}`);
  await signIn(page);
  await page.getByText("Devices (2)").click();
  await button(rows(page, "Devices").filter({ hasText: "the thief's" }), "End").click();
  await inDialog(page, "Sign out the device");
  await page.getByText("Devices (1)").waitFor();

  const runs = [];
  for (const seed of [2, 3, 4]) {
    const replay = { ...bot(seed, 60), proof: String(seed).repeat(20) };
    runs.push(await site.upload("shmup", "shared name", replay));
  }
  const statuses = () =>
    Promise.all(runs.map(async ({ id }) => (await site.get(`/v1/runs/${id}`)).status));
  await page.goto(`${site.url}/admin/runs/${runs[0].id}`);
  await button(page, "Ban").click();
  await inDialog(page, "Ban");
  assert.deepEqual(await statuses(), [404, "accepted", "accepted"]);

  await page.goto(`${site.url}/admin/players/${runs[1].player.id}`);
  await button(page, "Erase").click();
  await button(page.getByRole("dialog"), "Erase").click();
  await page.getByText(/several people have posted/i).waitFor();
  await page.getByLabel("Everybody").check();
  await inDialog(page, "Erase");
  assert.deepEqual(await statuses(), [404, 404, 404]);
});

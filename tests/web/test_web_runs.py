"""Runs of web games, on a real server with a real browser."""

import gzip
import io
import json
import os
import signal
import subprocess
import zipfile

import pytest
from PIL import Image

from harness import runjudge, wait_until
from harness.host import lacking
from web_games import at_rest, browsers_of, install, run, unruly, write

CHROMIUM = "/usr/lib/chromium/chromium-headless-shell"
NAVY, GREEN = (0, 0, 128), (0, 255, 0)
REQUESTS = [("GET", "levels//1.txt", {}, None), ("GET", "/levels/1.txt", {}, None),
            ("GET", "levels/1.txt/?v=2", {}, None), ("HEAD", "levels/1.txt", {}, None),
            ("GET", "levels/1.txt", {"Content-Type": "application/json", "X-Level": "1"}, None),
            ("GET", "levels/2.txt", {}, None), ("PUT", "levels/1.txt", {}, "a save"),
            ("POST", "scores.php", {}, "a \0 and a \\u0000")]
ASKER = """var score = 0;
    for (const [method, path, headers, body] of %s) {
      const request = new XMLHttpRequest();
      request.open(method, "./" + path, false);
      for (const name in headers) request.setRequestHeader(name, headers[name]);
      try { request.send(body); } catch {}
      score = score * 10 + (request.status && request.status %% 10 + 1);
    }""" % json.dumps(REQUESTS)


@pytest.fixture(scope="module")
def site(start_module_server, tmp_path_factory):
    games = tmp_path_factory.mktemp("games")
    install(games, "catcher")
    install(games, "tiles")
    (install(games, "unruly") / ".env").write_text("a secret")
    levels = write(games, "asker", ASKER) / "levels"
    levels.mkdir()
    (levels / "1.txt").write_text("a level")
    (games / "other.txt").write_text("another game's")
    return start_module_server("--games", games)


def play(command, games, replay, *flags, status=0, **env):
    """`simulate` or `verify`, of the only game in `games`."""
    [manifest] = games.glob("*/game.json")
    replay = {"game": json.loads(manifest.read_text())["id"], **replay}
    flags += ("--json",) * (command == "verify")
    return runjudge(command, "--games", games, *flags, "-", input=replay, status=status,
                    env=env).json


def test_a_true_run_is_accepted_and_a_false_one_is_not(site):
    tiles = " ".join(f"2:0,{x},{y} 2:1,{x},{y} 2:0,{x},{y}"
                     for x, y in [(50, 50), (150, 50), (50, 50), (50, 150), (150, 150)])
    accepted = site.upload(run(tiles + " 50:0", 4), "tiles").expect(201).json
    assert (accepted["outcome"], accepted["stats"]) == ("won", {"clicks": 5})
    assert accepted["frames"] == 29, "the frames after the finish are cut"
    site.upload(run("2:0,50,50 2:1,50,50 2:0,50,50", 4), "tiles").expect(422, "score_mismatch")
    assert [entry["value"] for entry in site.entries("tiles")] == [4]


def test_a_game_never_waits_for_the_browser_to_render(games):
    write(games, "patient", """var score = 0;
        const dialog = document.body.appendChild(document.createElement("dialog"));
        const canvas = document.querySelector("canvas"), offscreen = new OffscreenCanvas(2, 2);
        canvas.getContext("2d"), offscreen.getContext("2d");
        dialog.showModal();
        dialog.onclose = async () => {
          for (let i = 0; i < 20; i++) {
            await new Promise((done) => canvas.toBlob(done));
            await offscreen.convertToBlob();
            score++;
          }
        };
        setTimeout(() => (dialog.close(), dialog.close()), 50);""", timeout=5)
    assert play("simulate", games, run("100:0"))["score"] == 20


def test_what_opens_and_closes_tells_of_it_on_the_games_clock(games):
    write(games, "opener", """var score = 0, heard = [];
        document.body.insertAdjacentHTML("beforeend", `<details></details><p popover></p>
          <dialog><form method=dialog><button value=yes></button></form></dialog>
          <form id=away><button></button></form><div></div>`);
        const $ = (selector) => document.querySelector(selector), dialog = $("dialog");
        const shadow = $("div").attachShadow({ mode: "closed" });
        shadow.innerHTML = "<form><button></button></form>";
        const note = (text) => heard.push(`${text} ${Math.round(performance.now()) - 100}`);
        $("details").ontoggle = $("p").ontoggle = (event) => note(event.newState);
        dialog.onclose = () => note(dialog.returnValue);
        [() => $("details").open = true,
         () => ($("p").showPopover(), $("p").hidePopover(), $("p").showPopover()),
         () => (dialog.showModal(), $("dialog button").click()),
         () => (dialog.show(), (dialog.onsubmit = () => false), $("dialog button").click()),
         () => ((dialog.onsubmit = () => dialog.close("no")), $("dialog button").click()),
         () => ($("#away button").click(), shadow.querySelector("button").click()),
         () => score = +(heard == "open 0,open 100,closed 200,yes 200,no 400"),
        ].forEach((act, i) => setTimeout(act, i * 100));""")
    played = play("simulate", games, run("60:0"))
    assert (played["score"], played["frames"]) == (1, 60)


def test_scrolling_is_told_of_once_in_its_frame(games):
    write(games, "scroller", """var score = 0, heard = [];
        document.body.insertAdjacentHTML("beforeend", `<p style="height: 900px"></p>
          <div style="height: 20px; overflow: auto"><p style="height: 90px"></p></div>`);
        const list = document.querySelector("div");
        const note = (text) => heard.push(`${text} ${Math.round(performance.now()) - 100}`);
        list.onscroll = () => note(`list ${list.scrollTop}`);
        onscroll = () => note(`page ${scrollY}`);
        [() => (list.scrollTop = 5, list.scrollBy({ top: 5, behavior: "smooth" })),
         () => list.scrollTop = 10,
         () => scrollTo(0, 30),
         () => score = +(heard == "list 10 50,page 30 250"),
        ].forEach((act, i) => setTimeout(act, 45 + i * 100));""")
    assert play("simulate", games, run("30:0"))["score"] == 1


def assert_hears(games, markup, script, expected, inputs="60:0", **fields):
    """The game's `note` must be given these, in order. `steps` runs a function each 100 ms."""
    write(games, "listener", """var score = 0, heard = [];
        document.body.insertAdjacentHTML("beforeend", %s);
        const expected = %s, note = (text) => {
          heard.push(String(text));
          score = heard.filter((text, i) => text === expected[i]).length * 100 + heard.length;
        };
        const steps = (...acts) => acts.forEach((act, i) => setTimeout(act, 45 + i * 100));
        const noteOpen = () => note(
          [...document.querySelectorAll(":popover-open, [open]")].map(({ id }) => id).join(" "));
        %s""" % (json.dumps(markup), json.dumps(expected), script), **fields)
    right, heard = divmod(play("simulate", games, run(inputs))["score"], 100)
    assert right == heard == len(expected)


def clicks(*points):
    return " ".join(f"2:0,{x},{y} 2:1,{x},{y} 2:0,{x},{y}" for x, y in points)


def test_scrolling_into_view_moves_each_box_around(games):
    assert_hears(games, """<style>canvas { display: none }</style>
        <div id=list style="height: 100px; overflow: auto; margin: 400px 0">
        <div style="padding: 300px 0"><div id=row style="height: 20px">""", """
        for (const how of [undefined, false, { block: "center" }, { block: "nearest" }]) {
          list.scrollTop = 0, scrollTo(0, 0);
          row.scrollIntoView(how);
          note(`${list.scrollTop} ${scrollY}`);
        }""", ["300 400", "220 350", "260 375", "220 350"])


def test_a_list_that_is_emptied_scrolls_back_though_nothing_renders(games):
    assert_hears(games, """<div id=list style="height: 100px; overflow: auto">
        <div id=rows style="height: 300px">""", """
        list.onscroll = () => note(list.scrollTop);
        steps(() => list.scrollTop = 50, () => rows.hidden = true, () => rows.hidden = false,
              () => list.scrollTop = 50);""", ["50", "0", "50"])


def test_popovers_close_each_other_as_in_a_browser(games):
    assert_hears(games, """<div popover id=a><p popover id=inner></div><p popover id=b></p>
        <p popover=hint id=tip></p><button id=go popovertarget=b></button>""", """
        for (const act of [() => tip.showPopover(), () => (inner.showPopover(), a.hidePopover()),
                           () => go.click(), () => b.togglePopover(false),
                           () => b.showPopover({ source: inner })])
          steps(() => {
            a.showPopover(), act(), noteOpen();
            for (const popover of [tip, inner, b, a]) popover.togglePopover(false);
          });""", ["a tip", "", "b", "a", "a b"])


def test_a_click_in_a_submenu_keeps_its_menu(games):
    assert_hears(games, """<style>button, [popover] { position: fixed; inset: 0 auto auto 0;
          margin: 0; padding: 0; width: 40px; height: 40px }</style>
        <button popovertarget=menu></button><p popover id=sub style="left: 100px"></p>
        <div id=menu style="left: 50px"><button popovertarget=sub style="left: 50px">""", """
        setTimeout(() => menu.popover = "auto");
        onclick = () => setTimeout(noteOpen);""", ["menu", "sub menu", "sub menu", "menu", ""],
                 clicks((20, 20), (70, 20), (120, 20), (70, 20), (180, 120)), buttons=["Mouse0"])


def test_a_recorded_click_beside_a_dialog_closes_it_if_it_asks_for_that(games):
    assert_hears(games, '<dialog id=box closedby=any style="width: 20px; height: 20px">', """
        box.showModal();
        box.oncancel = box.onclose = ({ type }) => note(type);
        onmousedown = () => note(box.closedBy === "any" ? "open to real clicks" : "down");""",
                 ["down", "down", "cancel", "close"], clicks((100, 75), (5, 5)), buttons=["Mouse0"])


def test_svg_animations_heed_end_restart_and_a_new_begin(games):
    assert_hears(games, """<svg id=picture><rect>
        <animate id=cut attributeName=x to=9 dur=9s end=.1s />
        <animate id=calm attributeName=x to=9 dur=.2s begin=".2s; .3s" restart=whenNotActive />
        <animate id=late attributeName=x to=9 dur=.1s begin=indefinite /></rect></svg>""", """
        for (const type of ["begin", "end"])
          addEventListener(`${type}Event`, ({ target }) =>
            note(`${target.id} ${type} ${Math.round(picture.getCurrentTime() * 10)}`), true);
        const kept = picture;
        steps(() => late.setAttribute("begin", ".5s"));
        setTimeout(() => kept.remove(), 700);
        setTimeout(() => document.body.append(kept), 800);""",
                 ["cut begin 0", "cut end 1", "calm begin 2", "calm end 4", "late begin 5",
                  "late end 6"])


def test_a_game_may_log_without_end(games):
    write(games, "talker", """var score = 0;
        for (; score < 20_000_000; score++) console.log("step", score);""", timeout=5)
    assert play("simulate", games, run("1:0"))["score"] == 20_000_000


def test_sound_needs_no_device(games):
    write(games, "beeper", """var score = 0;
        const audio = new AudioContext(), beep = audio.createOscillator();
        beep.connect(audio.destination);
        beep.onended = () => score++;
        beep.start();
        beep.stop(0.1);""")
    assert play("simulate", games, run("30:0"))["score"] == 1


def test_what_a_browser_does_as_it_renders_is_done_though_the_servers_never_does(games):
    write(games, "decoder", """var score = 0;
        const canvas = document.querySelector("canvas");
        canvas.getContext("2d").fillRect(0, 0, 9, 9);
        canvas.toBlob(async (blob) => {
          const image = Object.assign(new Image(), { src: URL.createObjectURL(blob) });
          await image.decode();
          score = (await createImageBitmap(image)).width;
          await Object.assign(new Image(), { src: "missing" }).decode().catch(() => score++);
          await canvas.animate({ opacity: 0 }, 50).finished;
          score += 1000;
        });""")
    assert play("simulate", games, run("30:0"))["score"] == 1301


def test_a_game_that_was_opened_ahead_gets_its_runs_seed(start_server, games):
    """It reads a canvas late, so the run also starts again in that browser."""
    write(games, "lucky", """var score = 0;
        const pen = document.querySelector("canvas").getContext("2d");
        setInterval(() => pen.fillRect(0, 0, 1, 1), 10);
        setTimeout(() => (score = pen.getImageData(0, 0, 1, 1).data[3] * Math.random()), 200);""")
    server = start_server("--games", games)
    for seed in (1, 2):
        replay = play("simulate", games, run("30:0", seed=seed))
        assert replay["score"] > 0
        server.upload(replay, "lucky").expect(201)
        if seed == 1:
            wait_until(lambda: at_rest(server), "a browser to be ready")


def test_errors_and_dialogs_do_not_stop_a_run(site):
    site.upload(unruly("TDT"), "unruly").expect(201)


def test_no_run_finds_what_another_stored(site):
    site.upload(unruly("SS", 102), "unruly").expect(201)
    site.upload(unruly("S"), "unruly").expect(201)


def test_a_game_can_fetch_only_what_a_player_is_served(site):
    """Of the five files that it tries, only its own script may score."""
    site.upload(unruly("FT", 102), "unruly").expect(201)


def test_a_request_is_answered_as_a_players_is(site):
    """The game scores the statuses that it gets, as one number."""
    files = next(game["files"] for game in site.get("/v1/games").json["games"]
                 if game["id"] == "asker")
    statuses = [site.request(method, files + path, body and body.encode(), headers=headers).status
                for method, path, headers, body in REQUESTS]
    assert statuses == [200, 200, 200, 200, 200, 404, 405, 405]
    seen = [200 if status == 200 else 404 for status in statuses]  # all that the harness shows
    score = int("".join(str(status % 10 + 1) for status in seen))
    site.upload(run("3:0", score), "asker").expect(201)


def test_a_browser_stands_by_and_its_death_costs_no_run(site):
    site.upload(unruly("D"), "unruly").expect(201)
    before = wait_until(lambda: browsers_of(site), "a browser to be started ahead")
    for browser in before:
        try:
            os.kill(browser, signal.SIGKILL)
        except ProcessLookupError:  # it was the last run's
            pass
    site.upload(unruly("DD"), "unruly").expect(201)
    wait_until(lambda: len(now := browsers_of(site)) == 1 and now[0] not in before,
               "one new browser to be all that is left")


def test_clips_and_link_previews_show_the_games_own_picture(site, games):
    install(games, "catcher")
    replay = run("10:0 20:2", seed=3)
    accepted = site.upload(play("simulate", games, replay), "catcher").expect(201).json
    assert accepted["stats"] == {"walked": pytest.approx(80, abs=1)}
    id = accepted["id"]
    page = site.get(f"/runs/{id}").text
    assert f'og:image" content="{site.url}/v1/runs/{id}/preview.png"' in page

    preview = site.get(f"/v1/runs/{id}/preview.png").expect(200).body
    assert Image.open(io.BytesIO(preview)).size == (1200, 630)
    with Image.open(io.BytesIO(site.get(f"/v1/runs/{id}/clip.png").expect(200).body)) as clip:
        assert (clip.size, clip.n_frames) == ((320, 240), 15)
        # The paddle moves 80 pixels to the right, and the clip is at four fifths of the size.
        assert [clip.convert("RGB").getpixel((x, 234)) for x in (110, 270)] == [GREEN, NAVY]
        clip.seek(14)
        assert [clip.convert("RGB").getpixel((x, 234)) for x in (110, 270)] == [NAVY, GREEN]
    with zipfile.ZipFile(io.BytesIO(site.get(f"/v1/runs/{id}/clip.zip?end=4").body)) as archive:
        assert archive.namelist() == ["0000.png", "0001.png", "replay.cfg"]


@pytest.mark.parametrize("key, limit, cause", [
    ("H", {"timeout": 1}, "ran past its `timeout` of 1 s"),
    ("M", {"memory": 300}, "more than its `memory` of 300 MiB")])
def test_a_game_that_passes_a_limit_fails_its_run(games, key, limit, cause):
    install(games, "unruly", **limit)
    verdict = play("verify", games, unruly(key), status=2)
    assert verdict["code"] == "verifier_failed" and cause in verdict["detail"]


def test_a_game_that_leaves_its_page_has_ended(site):
    accepted = site.upload(unruly("TNTT", 2), "unruly").expect(201).json
    assert accepted["frames"] == 7


@pytest.mark.parametrize("without", ["namespaces", "landlock"])
def test_webgl_and_compressed_files_work_in_each_sandbox(games, without):
    if "seccomp" in lacking() or {"namespaces", "landlock"} <= lacking() | {without}:
        pytest.skip(f"this host lacks {' and '.join(sorted(lacking()))}")
    folder = write(games, "packed", """
        const gl = document.querySelector("canvas").getContext("webgl2");
        const pixel = new Uint8Array(4);
        gl.clearColor(1, 0, 0, 1);
        gl.clear(gl.COLOR_BUFFER_BIT);
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
        var score = pixel[0];
        for (const name of ["a.data.gz", "b.data.br", "c d\u00e9.txt"])
          fetch(name).then((reply) => reply.text()).then((text) => (score += Number(text)));""")
    (folder / "a.data.gz").write_bytes(gzip.compress(b"1000"))
    (folder / "b.data.br").write_bytes(
        subprocess.run(["brotli", "-c"], input=b"20000", capture_output=True, check=True).stdout)
    (folder / "c d\u00e9.txt").write_text("300000" + " " * 1_000_000)
    result = play("simulate", games, run("5:0"), RUNJUDGE_SANDBOX_WITHOUT=without)
    assert result["score"] == 321255


def test_without_a_browser_its_runs_wait_and_other_games_go_on(start_server, games, tmp_path, bot):
    install(games, "unruly")
    program = tmp_path / "chromium"
    server = start_server("--games", games, "--chromium", program)
    server.upload(bot(frames=60)).expect(201)
    waiting = server.upload(unruly("T"), "unruly", wait=False).expect(202).json
    wait_until(lambda: "apt install chromium-headless-shell" in server.log, "advice in the log")
    assert "Ubuntu" in server.log

    program.symlink_to(CHROMIUM)
    assert server.verdict(waiting["id"])["status"] == "accepted"


def test_a_program_that_is_no_browser_is_not_the_games_fault(games):
    install(games, "unruly")
    verdict = play("verify", games, unruly("T"), "--chromium", "/usr/bin/true", status=2)
    assert verdict["code"] == "game_unavailable"
    assert "Chromium does not start in the sandbox" in verdict["detail"]
    assert "must be the headless shell" in verdict["detail"]

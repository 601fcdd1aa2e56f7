"""Every node judges a version by the same files."""
import shutil
import subprocess

from harness import ROOT, runjudge, wait_until
from harness.games import install, replay
from harness.zips import files_of, publish, state_of


def test_a_game_published_with_a_url_and_a_key_is_verified_and_watched_on_other_nodes(
        start_server, postgres, tmp_path):
    database = postgres.fresh_database()
    front = start_server("--role", "api", database=database)
    other = start_server("--role", "api", database=database)
    worker = start_server("--role", "worker", database=database)
    folder = tmp_path / "laptop" / "lights"
    runjudge("game", "new", folder, "--engine", "javascript")
    moves = ["1:1,0,0", "1:1,2,2", "1:1,4,1"]
    early, whole = (runjudge("simulate", "--games", folder, "-", input={
        "game": "lights", "seed": 7, "encoding": "rle", "inputs": " ".join(moves[:count])}).json
        for count in (1, 3))
    runjudge("game", "publish", folder, "--url", front.url,
             env={"RUNJUDGE_ADMIN_TOKEN": front.admin_token})
    files = files_of(folder)
    shutil.rmtree(folder)

    front.put_board("open", game="lights", seed=7)
    run = other.upload(whole, "open").json["id"]
    assert other.verdict(run)["status"] == "accepted"
    assert worker.metrics()["runjudge_frames_played_total"] > 0
    wait_until(lambda: state_of(other, "lights")["state"] == "ready")
    lit = subprocess.check_output(["node", ROOT / "tests/browser/watch-run.js", other.url, run,
                                   "3", "1"], text=True)
    assert lit.split() == [str(25 - played["score"]) for played in (whole, early)]

    publish(other, files).expect(200)
    publish(other, {**files, "more": ""}).expect(409, "version_exists")
    other.admin("DELETE", "/games/lights/1", {"force": True}).expect(204)
    wait_until(lambda: not state_of(worker, "lights") and not any(worker.data.glob(".published/*")))


def test_a_node_with_other_files_judges_nothing(start_server, postgres, tmp_path):
    database = postgres.fresh_database()
    install(tmp_path / "right")
    install(tmp_path / "wrong", bonus=100)
    front = start_server("--role", "api", "--games", tmp_path / "right", database=database)
    odd = start_server("--games", tmp_path / "wrong", database=database)
    assert state_of(odd, "tally")["state"] == "changed"
    assert "THE FILES OF tally 1 HAVE CHANGED" in odd.log
    soon = {"Prefer": "respond-async"}
    runs = [odd.upload(sent, "tally", headers=soon).expect(202).json["id"]
            for sent in (replay(7), replay(8, bonus=100))]
    odd.upload({"inputs": "000", "score": 0, "encoding": "chars"}, "shmup").expect(201)
    assert {front.get(f"/v1/runs/{run}").json["status"] for run in runs} == {"pending"}

    install(tmp_path / "wrong")
    assert [front.verdict(run)["status"] for run in runs] == ["accepted", "rejected"]


def test_a_reload_reaches_every_node(start_server, postgres, tmp_path):
    database = postgres.fresh_database()
    folders = [tmp_path / name for name in ("asked", "worker", "odd")]
    for folder in folders:
        install(folder)
    asked, worker, odd = (start_server("--role", role, "--games", folder, database=database)
                          for role, folder in zip(("api", "worker", "api"), folders))
    for folder, bonus in zip(folders, (1, 1, 100)):
        install(folder, version="2", bonus=bonus)
    asked.admin("POST", "/games/reload").expect(200)

    asked.put_board("new", game="tally", versions=["2"])
    run = asked.upload(replay(7, bonus=1, version="2"), "new").json["id"]
    assert asked.verdict(run)["status"] == "accepted"
    wait_until(lambda: "THE FILES OF tally 2 HAVE CHANGED" in odd.log)
    assert "as another node did" not in asked.log

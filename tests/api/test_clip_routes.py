"""clip.png and clip.zip."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

# Each drawing is in a colour of chance, so equal clips can only have come from one drawing.
NOISE = """
import json, os, sys
from PIL import Image
job = json.load(sys.stdin)
if "clip" in job:
    picture = Image.frombytes("RGB", (4, 4), os.urandom(48))
    picture.save(job["clip"]["dir"] + "/0000.png")
print('RESULT {"score": 1}')
"""


@pytest.fixture
def games(games):
    for name, clips in (("noise", True), ("plain", False)):
        (games / name).mkdir()
        (games / name / "play.py").write_text(NOISE)
        (games / name / "game.json").write_text(json.dumps({
            "id": name, "version": "1", "buttons": ["a"], "clips": clips,
            "command": ["/usr/bin/python3", "play.py"]}))
    return games


def post_to(server, board):
    run = server.upload({"score": 1, "inputs": "01" * 100}, board).expect(201).json
    return f"/v1/runs/{run['id']}/clip.png"


def test_routes_draw_what_the_command_does(server, runjudge, bot, tmp_path):
    run = server.upload(bot()).expect(201).json
    runjudge("clip", "-", "--out", tmp_path / "clip.png", input=bot())
    film = server.get(f"/v1/runs/{run['id']}/clip.png").expect(200)
    assert film.headers["Content-Type"] == "image/png"
    assert film.body == (tmp_path / "clip.png").read_bytes()
    assert Image.open(io.BytesIO(film.body)).n_frames == 150

    packed = server.get(f"/v1/runs/{run['id']}/clip.zip?end=400&seconds=2").expect(200)
    archive = zipfile.ZipFile(io.BytesIO(packed.body))
    assert packed.headers["Content-Type"] == "application/zip"
    assert len(archive.namelist()) == 61
    lines = archive.read("replay.cfg").decode().splitlines()
    assert {"end_frame=400", f'timestamp="{run["submitted_at"]}"'} <= set(lines)


def test_a_command_games_link_shows_its_picture_or_else_the_logo(server):
    drawn, plain = (post_to(server, game).removesuffix("/clip.png") for game in ("noise", "plain"))
    assert f'{drawn}/preview.png"' in server.get(drawn.removeprefix("/v1")).text
    assert "/v1/site/preview.png" in server.get(plain.removeprefix("/v1")).text
    card = Image.open(io.BytesIO(server.get(f"{drawn}/preview.png").expect(200).body))
    assert card.size == (1200, 630) and len(card.getcolors()) == 4 * 4 + 1


def test_bad_requests_are_named(server, bot):
    path = f"/v1/runs/{server.upload(bot()).expect(201).json['id']}/clip.png"
    for name, value in (("end", -1), ("end", "last"), ("seconds", 0), ("seconds", 31)):
        refused = server.get(path, query={name: value}).expect(400, "invalid_request")
        assert name in refused.json["detail"]
    server.get("/v1/runs/nothing/clip.zip").expect(404, "not_found")
    server.get(post_to(server, "plain")).expect(404, "not_found")
    forged = server.upload(bot(), score=1).expect(422).json["run"]
    server.get(f"/v1/runs/{forged}/clip.png").expect(404, "not_found")


def test_a_cached_clip_is_hidden_with_its_run(server, bot):
    player = server.register("grace")
    run = server.upload(bot(), token=player["token"]).expect(201).json["id"]
    path = f"/v1/runs/{run}/clip.png?seconds=1"
    server.get(path).expect(200)

    server.admin("POST", f"/players/{player['id']}/ban", {"reason": "test"}).expect(200)
    server.get(path).expect(404)
    server.admin("POST", f"/players/{player['id']}/unban", {"reason": "test"}).expect(200)
    server.put_board("shmup", replays="private")
    server.get(path).expect(404)
    server.get(path, token=player["token"]).expect(200)
    server.admin("POST", f"/runs/{run}/decision", {"action": "remove", "reason": "x"}).expect(200)
    server.get(path, token=player["token"]).expect(404)


def test_many_requests_share_one_drawing(server):
    path = post_to(server, "noise")
    with ThreadPoolExecutor(8) as clients:
        films = set(clients.map(lambda end: server.get(f"{path}?end={end}").expect(200).body,
                                range(200, 216)))
    assert len(films) == 1


def test_the_cache_drops_the_stalest_clip(start_server, games):
    server = start_server("--games", games, "--clip-cache", "256KiB")
    path = post_to(server, "noise")

    def film(end):
        return server.get(path, query={"end": end, "seconds": 2}).expect(200).body

    favourite, forgotten = film(200), film(199)
    for end in range(198, 197 - 256 * 1024 // len(forgotten), -1):
        film(end)
        assert film(200) == favourite
    assert film(199) != forgotten

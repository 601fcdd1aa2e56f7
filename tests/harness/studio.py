"""What a studio adds to the sample installation, and all that can be seen of that."""

import base64
import json

from . import zips
from .program import bot

GHOST = b"\0\xffa ghost\n"
RACER = {"id": "racer", "version": "1", "replay_file": {"extension": "ghost"},
         "command": ["sh", "play.sh", "{file}"]}
RUNNER = {"id": "runner", "version": "1", "web": {"score": "points", "over": "points > 9"}}


def publish_games(server):
    zips.publish(server, {
        "game.json": json.dumps(RACER),
        "play.sh": 'echo "RESULT {\\"score\\": $(wc -c <"$1"), \\"frames\\": 60}"\n'}).expect(201)
    zips.publish(server, {"game.json": json.dumps(RUNNER),
                          "index.html": "<script>var points = 0</script>"}).expect(201)


def upload_ghost(server, file, **poster):
    return server.upload({"file": base64.b64encode(file).decode()}, "racer", **poster).expect(201)


def populate_studio(server, token):
    """Gives the secrets that its people keep."""
    publish_games(server)
    server.admin("PUT", "/levels/lap", {
        "game": "shmup", "each": "stage", "reset": "monthly", "zone": "Asia/Kathmandu",
        "display": {"decimals": 2, "unit": "m"}}).expect(200)
    server.put_board("tour", overall={"of": "lap", "by": "sum"})
    server.upload(bot(seed=6), "lap-1", token=token).expect(201)

    server.admin("PATCH", "/site", {"title": "Möth Works", "color": "1a73e8"}).expect(200)
    server.admin("PUT", "/refused-words", {"words": ["toad"]}).expect(200)
    server.admin("PUT", "/providers/itch", {"client_id": "a client"}).expect(201)
    server.admin("PUT", "/webhooks/chat", {"url": "http://127.0.0.1/", "enabled": False,
                                           "events": ["record", "held"]}).expect(201)
    key = server.admin("POST", "/keys", {"name": "night shift", "role": "moderator"}).expect(201)
    code = server.post("/v1/players/me/link-codes", token=token).expect(201).json["code"]
    ghost = upload_ghost(server, GHOST, guest="eli").json
    return {"key": key.json["token"], "ghost": ghost["id"], "proof": ghost["proof"],
            "device": server.post("/v1/sign-ins", {"code": code}).expect(201).json["token"],
            "recovery": server.post("/v1/players/me/recovery", token=token).json["recovery"]}


def studio_portrait(server, secrets):
    def admin(path):
        return server.admin("GET", path).expect(200).json

    boards = server.get("/v1/boards").expect(200).json["boards"]
    return {
        "games": [[game["id"], game["version"], game["digest"]] for game in admin("/games")["games"]
                  if game["id"] != "shmup"],
        "boards": [{name: value for name, value in board.items() if name != "current"}
                   for board in boards],
        "site": server.get("/v1/site").expect(200).json,
        "words": admin("/refused-words"),
        "providers": server.get("/v1/providers").expect(200).json,
        "webhooks": admin("/webhooks"),
        "staff": server.get("/v1/admin/me", token=secrets["key"]).expect(200).json,
        "device": server.get("/v1/players/me", token=secrets["device"]).expect(200).json,
        "ghost": server.get(f"/v1/runs/{secrets['ghost']}/file").expect(200).body.hex(),
    }


def assert_studio_works(server, secrets):
    """The published files still judge, and the codes that people kept are still good."""
    token = server.post("/v1/sign-ins", {"recovery": secrets["recovery"]}).expect(201).json["token"]
    server.post("/v1/players/me/guest-runs", {"proof": secrets["proof"]}, token=token).expect(200)
    assert upload_ghost(server, b"four", token=token).json["score"] == 4
    assert [(entry["player"]["guest"], entry["score"]) for entry in server.entries("racer")] == [
        (False, len(GHOST))]

"""A small installation with some of everything, and all that a client can see of it."""

import hashlib

from .load import all_runs, every_page, whole_board
from .program import bot

BOARDS = ("shmup", "weekly")


def populate(server):
    """Gives the token of a registered player."""
    server.put_board("weekly", title="Wöchentlich \"top\"", reset="weekly", duplicates="flag",
                     tiebreak={"metric": "frames", "order": "asc"})
    token = server.register("Zoë 花")["token"]
    ticket = server.post("/v1/boards/shmup/tickets", token=token).expect(201).json
    server.post(f"/v1/tickets/{ticket['id']}/seals",
                {"frame": ticket["seal_every"], "hash": hashlib.sha256().hexdigest()}).expect(201)

    server.upload(bot(seed=1), token=token, meta={"note": "a\n\"b\" \\ 🙂"}).expect(201)
    server.upload(bot(seed=2, frames=900), guest="ada").expect(201)
    server.upload(bot(seed=2, frames=900), "weekly", guest="ada").expect(201)
    server.upload(bot(seed=3), guest="bo", score=-(2**53 - 1)).expect(422, "score_mismatch")
    removed = server.upload(bot(seed=4, frames=1200), guest="cy").expect(201).json
    server.admin("POST", f"/runs/{removed['id']}/decision",
                 {"action": "remove", "reason": "a test"}).expect(200)
    banned = server.upload(bot(seed=5), guest="di").expect(201).json
    server.admin("POST", f"/players/{banned['player']['id']}/ban", {"reason": "a test"}).expect(200)
    return token


def portrait(server, token):
    runs = all_runs(server)
    periods = {board: [period["id"] for period in
                       server.get(f"/v1/boards/{board}/periods").expect(200).json["periods"]]
               for board in BOARDS}
    return {
        "me": server.get("/v1/players/me", token=token).expect(200).json,
        "runs": runs,
        "replays": [server.admin("GET", f"/runs/{run['id']}/replay").expect(200).json
                    for run in runs],
        "board": whole_board(server, "shmup"),
        "entries": [entry for board in BOARDS for period in periods[board]
                    for entry in server.entries(board, period=period)],
        "audit": every_page(lambda query: server.admin("GET", "/audit", query=query), "events"),
    }

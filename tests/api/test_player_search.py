"""An admin finds a player by whatever they know of them."""

import random

from harness.fill import database_of


def found(server, text, limit=1000):
    names, query = [], {"search": text, "limit": limit}
    while query.get("cursor", True):
        page = server.admin("GET", "/players", query=query).expect(200).json
        assert len(page["players"]) == limit or not page["next"]
        names += [player["name"] for player in page["players"]]
        query["cursor"] = page["next"]
    return names


def test_whole_matches_come_first_and_then_parts_of_names(server):
    players = {name: server.register(name) for name in
               ["Ada", "Canada", "xXAdaXx", "100%_ok", "山田太郎", "Bill"]}
    server.admin("POST", "/players", {"name": "Linked", "external_id": "ada"}).expect(201)
    for limit in 1, 2, 1000:
        assert found(server, "ada", limit) == ["Linked", "Ada", "xXAdaXx", "Canada"]
    for text, names in [(" NAD\n", ["Canada"]), ("%", ["100%_ok"]), ("_", ["100%_ok"]),
                        ("田", ["山田太郎"]), ("BiII", ["Bill"]), ("аdа", ["Ada", "xXAdaXx", "Canada"]),
                        (f" {players['Bill']['id']} ", ["Bill"]), ("nobody", []), ("\x01", [])]:
        assert found(server, text) == names, text

    server.admin("POST", f"/players/{players['Ada']['id']}/merge",
                 {"from": players["Canada"]["id"]}).expect(200)
    assert found(server, players["Canada"]["id"]) == ["Ada"]
    for query in "search=%ff", "search=a&name=a", "search=" + "a" * 2000:
        server.admin("GET", f"/players?{query}").expect(400, "invalid_request")


def test_the_index_finds_what_reading_every_name_would(server):
    """These letters are their own skeletons."""
    chance = random.Random(19)
    names = sorted({"".join(chance.choices("abcdefghknopstuvxyz", k=7)) for _ in range(3000)})
    chance.shuffle(names)

    def insert(numbered):
        server.stop()
        with database_of(server) as run:
            run("INSERT INTO players (number, name, skeleton, guest) VALUES " + ", ".join(
                f"({number}, '{name}', '{name}', 1)" for number, name in numbered))
        server.start()

    def outdated_and_all_blocks():
        with database_of(server) as run:
            return [len(run(f"SELECT last_player FROM name_blocks {where}"))
                    for where in ("WHERE bloom IS NULL", "")]
    insert((10 * (index + 1), name) for index, name in enumerate(names))
    for part in ["z", "ab", *(name[2:chance.randint(5, 7)] for name in chance.sample(names, 20))]:
        assert found(server, part, 300) == [name for name in names[::-1] if part in name]
    assert outdated_and_all_blocks() == [0, len(names) // 256]

    old = server.admin("GET", "/players", query={"search": names[700]}).json["players"][0]
    server.admin("PATCH", f"/players/{old['id']}", {"name": "Renewed"}).expect(200)
    insert([(15, "newest")])
    assert outdated_and_all_blocks()[0] == 2
    assert found(server, "newe") == ["Renewed", "newest"] and found(server, names[700]) == []
    assert outdated_and_all_blocks()[0] == 0

import itertools
import re
import subprocess

import pytest

from harness import PROGRAM, bot, environment, wait_until


@pytest.mark.parametrize("name", ["test_store", "test_batches"])
def test_the_store_s_unit_tests_pass_on_postgres(postgres, name):
    unit = PROGRAM.parent / "unit" / name
    assert unit.exists(), "run `make unit` first"
    done = subprocess.run([unit], env=environment({"STORE_TEST_URL": postgres.fresh_database()}),
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout


def test_an_upload_asks_nothing_that_was_not_foreseen(start_server, postgres):
    """Any other statement would cost each upload of a batch a round trip under the write lock."""
    node = start_server(database=postgres.fresh_database() + "%20-clog_statement%3Dall")
    seeds = itertools.count(1)

    def trips(post):
        """What an upload's write sent behind each savepoint: S for reads, C for changes."""
        before = len(postgres.log)
        post().expect(201)
        lines = re.findall(r"\[(\d+)\] LOG:  (?:execute \S+|statement): (.*)",
                           postgres.log[before:])
        writer = next(pid for pid, sql in lines if sql.startswith("INSERT INTO runs"))
        sent = "\n".join(sql for pid, sql in lines if pid == writer)
        if "INSERT INTO queue" in sent:  # the machine was too busy for a verdict at once
            return trips(post)
        [own] = [part for part in sent.split("COMMIT\n") if "INSERT INTO runs" in part]
        return " ".join("S" * ("\nSELECT" in trip) + "C" * ("\nINSERT" in trip)
                        for trip in re.findall(r"SAVEPOINT part(.*?)RELEASE part", own, re.DOTALL))

    def upload(**fields):
        return node.upload(bot(frames=120, seed=next(seeds)), "plain", **fields)

    def with_ticket():
        ticket = node.post("/v1/boards/plain/tickets", {}, token=token).expect(201).json
        node.advance(2)
        return node.upload(bot(frames=120, seed=int(ticket["seed"])), "plain", token=token,
                           ticket=ticket["id"])

    node.put_board("plain", metric="frames")  # on which no run is an outlier
    token = node.register("bo")["token"]
    proof = upload().expect(201).json["proof"]
    upload(proof=proof).expect(201)
    assert trips(lambda: upload(guest=f"guest {next(seeds)}")) == "S C"
    assert trips(lambda: upload(proof=proof)) == "S S C"
    assert trips(with_ticket) == "S C"


def test_plans_are_made_anew_when_the_first_runs_have_come(start_server, postgres):
    node = start_server(database=postgres.fresh_database())
    node.upload(bot()).expect(201)
    postgres.sql(node.database, """
        ALTER TABLE runs SET (autovacuum_enabled = false);
        INSERT INTO runs SELECT (jsonb_populate_record(runs, jsonb_build_object(
            'number', n, 'claim', n))).* FROM runs, generate_series(1, 500) AS n""")
    wait_until(lambda: postgres.sql(node.database, "SELECT reltuples FROM pg_class "
                                                   "WHERE oid = 'runs'::regclass") == [["501"]])

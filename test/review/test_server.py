"""The server answers its own page, and nobody else."""

import json
import zlib
from http.client import HTTPConnection
from threading import Thread

import pytest
from scenes import Scene

from rpca_map_cleaner import MapCleanerError
from rpca_map_cleaner.cleaning import structure
from rpca_map_cleaner.cleaning.edits.entries import NO_EDITS
from rpca_map_cleaner.evidence.source import Source
from rpca_map_cleaner.review import workbench
from rpca_map_cleaner.review.server import MAX_REQUEST, ReviewServer

STATE = {"edits": [{"keepout": [[5, 5], [6, 5], [6, 6]]}], "settings": {}, "revision": ""}


@pytest.fixture
def bench(tmp_path):
    source = Source(Scene(side=10).room(-3, -2, 3, 2).grid)
    paths = tmp_path / "out.yaml", tmp_path / "out_edits.yaml"
    return workbench.Workbench("map", source, NO_EDITS, *paths)


@pytest.fixture
def server(bench):
    with ReviewServer(bench) as running:
        Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def respond(server, name, body=None, token=None, **headers):
    connection = HTTPConnection(*server.server_address)
    path = f"/{server.token if token is None else token}/{name}"
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse()


def ask(*request, **options):
    response = respond(*request, **options)
    return response.status, response.read()


def test_it_listens_on_loopback_under_a_token_of_its_own(server, bench):
    assert server.server_address[0] == "127.0.0.1"
    assert b"<canvas" in ask(server, "")[1]
    with ReviewServer(bench) as other:
        assert other.token != server.token
    for port in server.server_port, 2**16:
        with pytest.raises(MapCleanerError, match="cannot listen on port"):
            ReviewServer(bench, port)


def test_the_token_is_not_logged(server, capsys):
    ask(server, "")
    assert server.token not in capsys.readouterr().err


def test_an_answer_states_its_type_and_size_and_may_not_be_framed(server):
    response = respond(server, "main.js")
    assert response.headers.get_content_type() == "text/javascript"
    assert response.headers["Content-Length"] == str(len(response.read()))
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_cells_come_as_bytes_and_packed_on_request(server, bench):
    assert ask(server, "cells", json.dumps(STATE)) == (200, bench.cells(STATE))
    packed = respond(server, "cells", json.dumps(STATE), **{"Accept-Encoding": "gzip, deflate"})
    assert packed.headers["Content-Encoding"] == "deflate"
    assert zlib.decompress(packed.read()) == bench.cells(STATE)


@pytest.mark.parametrize(
    "wrong", [{"token": ""}, {"token": "guess"}, {"Host": "localhost.example.org"}, {"Host": ""}]
)
def test_a_wrong_token_or_host_gets_nothing_and_writes_nothing(server, tmp_path, wrong):
    assert ask(server, "main.js", **wrong)[0] == 403
    assert ask(server, "save", json.dumps(STATE), **wrong)[0] == 403
    assert not list(tmp_path.iterdir())


def test_a_tunnel_may_change_the_port(server):
    assert ask(server, "", Host="localhost:9999")[0] == 200


def test_only_the_pages_files_and_actions_are_served(server):
    assert ask(server, "../server.py")[0] == ask(server, "_clean", "{}")[0] == 404


def test_a_stray_file_beside_the_page_is_not_served(bench, tmp_path, monkeypatch):
    for name in "main.js", "main.js.orig":
        (tmp_path / name).touch()
    monkeypatch.setattr("rpca_map_cleaner.review.server.PAGE", tmp_path)
    with ReviewServer(bench) as server:
        assert list(server.files) == ["main.js"]


@pytest.mark.parametrize("length", [MAX_REQUEST + 1, -1, "many"])
def test_a_request_of_no_sane_size_is_not_read(server, length):
    assert ask(server, "save", "", **{"Content-Length": str(length)})[0] == 413


@pytest.mark.parametrize(
    "body", ["", "[]", '{"x": 1}', '{"edits": [7], "settings": {}}', "[" * 10**5], ids=len
)
def test_a_wrong_request_is_refused_and_the_next_one_answered(server, body):
    assert ask(server, "save", body)[0] == 400
    assert ask(server, "summarise", json.dumps(STATE))[0] == 200


def test_a_refusal_gives_its_cause_even_for_a_file_name_that_is_no_text(server):
    def save(_):
        raise MapCleanerError("caf\udce9.yaml: cannot be written")

    server.actions["save"] = save
    assert ask(server, "save", "{}") == (400, b"caf?.yaml: cannot be written")


def test_closing_lets_a_save_finish(server):
    closing = Thread(target=server.server_close)

    def save(_):
        server.shutdown()
        closing.start()
        closing.join(0.1)
        return "still open" if closing.is_alive() else "closed"

    server.actions["save"] = save
    assert ask(server, "save", "{}") == (200, b'"still open"')
    closing.join()


def test_saving_writes_the_named_outputs_and_no_others(server, tmp_path):
    assert ask(server, "save", json.dumps(STATE | {"output": "other.yaml"}))[0] == 200
    written = {path.name for path in tmp_path.iterdir()} - {"out.pgm", "out_keepout.pgm"}
    assert written == {"out.yaml", "out_keepout.yaml", "out_edits.yaml"}


def test_an_edit_does_not_redo_the_decomposition(bench, monkeypatch):
    before = bench.cells(STATE)
    monkeypatch.delattr(structure, "rpca")
    edits = [{"wall": [[3, 4], [7, 6]]}, {"floor": [[0, 0], [3, 0], [3, 5]]}, {"outside": [6, 4]}]
    assert bench.cells({"edits": edits, "settings": {"finish": True}}) != before


def test_a_save_never_overwrites_edits_that_its_page_has_not_seen(bench, tmp_path):
    state = STATE | {"revision": bench.save(STATE)["revision"]}
    bench.save(state)
    (tmp_path / "out_edits.yaml").write_text("edits: [inside: [5, 5]]")
    with pytest.raises(MapCleanerError, match="has changed"):
        bench.save(state)
    reloaded = bench.describe({})
    assert reloaded["edits"] == [{"inside": [5, 5]}]
    assert "saved" in bench.save(reloaded)["words"]


def test_restore_falls_back_on_keep_where_no_room_can_be_rescued(tmp_path):
    scene = Scene(side=14).room(-3, -2, 3, 2)
    scene.line((2.9, 0), (6.5, 0), 0)
    bench = workbench.Workbench("", Source(scene.grid), NO_EDITS, tmp_path, tmp_path / "e.yaml")
    request = {"edits": [], "settings": {}, "place": [12.025, 7.025], "reach": 0.1}
    assert list(bench.restore(request)) == ["keep"]

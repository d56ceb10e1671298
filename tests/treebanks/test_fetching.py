import time
from email.utils import formatdate
from unittest.mock import Mock

import pytest
from requests.adapters import HTTPAdapter

from elmolex.errors import ElmolexError
from elmolex.experiments.stages.downloads import DownloadLexicon, DownloadVectors
from elmolex.treebanks import fetching
from tests.mirror import zip_of

VECTORS = b"20000 2\n" + b"".join(b"word%d 0.5 1\n" % number for number in range(20000))


def vectors_from(output, *urls):
    DownloadVectors(url=urls[0], other_urls=urls[1:]).execute(output, 1)
    return output.read_bytes()


def test_a_download_goes_on_as_long_as_each_try_gets_further(tmp_path, mirror, monkeypatch):
    monkeypatch.setattr(fetching, "PAUSES", ())
    mirror.resumes, mirror.files["/v"], mirror.faults["/v"] = True, VECTORS, ["truncated"] * 2
    assert vectors_from(tmp_path / "v", mirror.url + "/v") == VECTORS
    starts = [int(asked[len("bytes=") : -1]) for asked in mirror.ranges[1:]]
    assert len(starts) == 2 and 0 < starts[0] < starts[1]


@pytest.mark.parametrize("later", [VECTORS, VECTORS.replace(b"5", b"7")], ids=["same", "changed"])
def test_a_later_run_resumes_but_never_joins_two_versions(tmp_path, mirror, later):
    mirror.resumes, mirror.files["/v"] = True, VECTORS
    mirror.faults["/v"] = ["truncated", "busy", "busy", "busy"]
    with pytest.raises(ElmolexError, match="503"):
        vectors_from(tmp_path / "v", mirror.url + "/v")
    mirror.files["/v"] = later
    assert vectors_from(tmp_path / "v", mirror.url + "/v") == later
    assert mirror.ranges[-1] and not list(tmp_path.glob("cache/downloads/*.part"))


def test_retry_after_is_waited_for_unless_it_is_too_long(tmp_path, mirror, monkeypatch):
    monkeypatch.setattr(fetching, "time", Mock(wraps=time, sleep=(sleep := Mock())))
    mirror.files = dict.fromkeys(("/a", "/b", "/c"), VECTORS)
    in_a_day = formatdate(time.time() + 86_400, usegmt=True)
    mirror.faults["/a"] = [{"Retry-After": 42}, {"Retry-After": 7}]
    mirror.faults["/b"] = [{"Retry-After": in_a_day}]
    assert vectors_from(tmp_path / "a", mirror.url + "/a") == VECTORS
    for name in "bc":
        with pytest.raises(ElmolexError, match="429 .* asks for a wait of"):
            vectors_from(tmp_path / name, f"{mirror.url}/{name}")
    assert [call.args[0] for call in sleep.call_args_list] == [42, 7]
    assert mirror.requests == {"/a": 3, "/b": 1}


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "soon"}])
def test_after_a_429_that_names_no_wait_the_server_is_left_alone(tmp_path, mirror, headers):
    mirror.files, mirror.faults["/a"] = dict.fromkeys(("/a", "/b", "/c"), VECTORS), [headers]
    for names in ("ab", "c"):
        with pytest.raises(ElmolexError, match="429 Too Many Requests, so try again later"):
            vectors_from(tmp_path / "v", *(f"{mirror.url}/{name}" for name in names))
    assert mirror.requests == {"/a": 1}


@pytest.mark.parametrize(("status", "requests"), [(403, 1), (404, 1), (429, 1), (500, 3)])
def test_a_server_that_answers_is_not_taken_for_no_network(tmp_path, mirror, status, requests):
    mirror.faults["/v"] = [status] * 3
    with pytest.raises(ElmolexError, match=f"the server answers {status}") as caught:
        vectors_from(tmp_path / "v", mirror.url + "/v")
    assert "network" not in str(caught.value) and mirror.requests["/v"] == requests


def test_https_may_redirect_to_https_only(tmp_path, mirror, monkeypatch):
    send, secure = HTTPAdapter.send, mirror.url.replace("http:", "https:")

    def send_without_tls(adapter, request, **options):
        (plain := request.copy()).url = request.url.replace(secure, mirror.url)
        answer = send(adapter, plain, **options)
        answer.url, answer.request = request.url, request
        return answer

    monkeypatch.setattr(HTTPAdapter, "send", send_without_tls)
    mirror.files["/v"] = VECTORS
    mirror.redirects = {"/first": "/down", "/down": mirror.url + "/v", "/level": "/v"}
    with pytest.raises(ElmolexError, match="redirects to http://.*/v, which is not HTTPS"):
        vectors_from(tmp_path / "v", secure + "/first")
    assert mirror.requests == {"/first": 1, "/down": 1}
    for address in (secure + "/level", mirror.url + "/down"):
        assert vectors_from(tmp_path / "v", address) == VECTORS


@pytest.mark.parametrize("fault", ["busy", "corrupted", None])
def test_a_second_address_is_tried_at_once_and_its_file_is_cached(tmp_path, mirror, fault):
    mirror.files = {"/second": VECTORS} | ({"/first": VECTORS} if fault else {})
    mirror.faults["/first"] = [fault]
    for name in "ab":
        urls = mirror.url + "/first", mirror.url + "/second"
        assert vectors_from(tmp_path / name, *urls) == VECTORS
    assert mirror.requests == {"/first": 1, "/second": 1}


def test_the_jobs_after_one_that_waited_in_vain_fail_at_once(tmp_path, mirror, monkeypatch):
    clock = Mock(wraps=time, **{"time.return_value": 0})
    monkeypatch.setattr(fetching, "time", clock)
    mirror.files, mirror.faults["/a"] = {"/a": VECTORS, "/b": VECTORS}, ["silent"] * 3
    with monkeypatch.context() as impatient:
        impatient.setattr(fetching, "QUICK_FAILURE", 0.2)
        impatient.setattr(fetching, "SECONDS_OF_SILENCE", 0.1)
        for name, cause in (("a", "no answer"), ("b", "no answer .* not asked again")):
            with pytest.raises(ElmolexError, match=cause):
                vectors_from(tmp_path / name, f"{mirror.url}/{name}")
    assert "/b" not in mirror.requests
    clock.time.return_value = fetching.LONGEST_WAIT
    assert vectors_from(tmp_path / "b", mirror.url + "/b") == VECTORS


def test_a_named_lexicon_that_the_archive_lacks_is_an_error(tmp_path, mirror):
    mirror.files["/l"] = zip_of({"UDLex_French-Lefff.conllul": b""})
    stage = DownloadLexicon(url=mirror.url + "/l", pattern="UDLex_English-EnLex.conllul")
    with pytest.raises(ElmolexError, match="has no UDLex_English-EnLex.conllul; set lexicon_dir"):
        stage.execute(tmp_path / "out", 1)
    assert not (tmp_path / "out").exists() and mirror.requests["/l"] == 1


def test_a_language_with_no_lexicon_is_told_and_a_collection_with_none_is_refused(
    tmp_path, mirror, caplog
):
    mirror.files = {"/l": zip_of({"UDLex_French-Lefff.conllul": b"x"}), "/no": zip_of({"a": b""})}
    pattern = "UDLex_Manx-*.conllul"
    DownloadLexicon(url=mirror.url + "/l", pattern=pattern).execute(tmp_path / "out", 1)
    assert [record.levelname for record in caplog.records if pattern in record.message] == [
        "WARNING"
    ]
    with pytest.raises(ElmolexError, match="/no: it holds no lexicon"):
        DownloadLexicon(url=mirror.url + "/no", pattern=pattern).execute(tmp_path / "other", 1)

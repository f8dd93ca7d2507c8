import threading

import pytest

from litetop.device.choice import find_phone
from litetop.device.errors import PhoneError, PhoneGoneError, PhoneTimeoutError
from litetop.device.stream import Line
from tests.waiting import wait_for

EVERY_SHELL = pytest.mark.parametrize("api", [19, 22, 34])


@EVERY_SHELL
def test_a_command_gives_its_output_and_status(make_phone, api):
    make_phone(api=api)
    phone = find_phone()
    assert phone.shell("echo one; printf two") == (0, "one\ntwo", "")
    failed = phone.shell(["cat", "/data/local/tmp/absent"])
    assert (failed.status, failed.text) == (1, "cat: /data/local/tmp/absent: No such file or directory")
    assert phone.shell(["no-such-tool"]).status == 127


def test_the_linker_s_warnings_are_no_part_of_an_answer(make_phone):
    make_phone(api=22)
    assert find_phone().ask("echo 'WARNING: linker: libx.so: unused DT entry' >&2; echo 1") == "1"


@EVERY_SHELL
def test_words_stay_words(make_phone, api):
    make_phone(api=api)
    word = 'it\'s "a" $HOME `id` ; & * é'
    assert find_phone().shell(["printf", "%s", word]).out == word


@pytest.mark.parametrize("word", ["\udcff", "a\0b", "x" * 70_000], ids=["bytes", "nul", "long"])
def test_a_word_that_adb_cannot_carry_is_refused(standin, word):
    with pytest.raises(PhoneError, match="cannot send"):
        find_phone().shell(["echo", word])


def test_an_old_phone_takes_shorter_commands(make_phone):
    make_phone(api=22)
    with pytest.raises(PhoneError, match="cannot send"):
        find_phone().shell(["echo", "x" * 5000])


def test_stderr_is_apart_where_the_phone_can_tell(standin):
    with find_phone().stream("echo out; echo err >&2; exit 3") as stream:
        assert set(stream.lines()) == {Line("out"), Line("err", stderr=True)}
    assert stream.status == 3


@EVERY_SHELL
def test_aborting_ends_the_command_on_the_phone(make_phone, api):
    standin = make_phone(api=api)
    standin.shell.install("hang", lambda call: call.print("started") or call.ended.wait())
    with find_phone().stream(["hang"]) as stream:
        lines = stream.lines()
        assert next(lines).text == "started"
        threading.Thread(target=stream.abort).start()
        assert (list(lines), stream.status) == ([], None)
    wait_for(lambda: not standin.shell.calls)


@EVERY_SHELL
def test_a_pulled_cable_is_an_error_and_not_a_short_answer(make_phone, api):
    standin = make_phone(api=api)
    standin.unplug_after(8)
    with pytest.raises(PhoneGoneError, match="lost the connection"):
        find_phone().shell("echo a long line of output")


@EVERY_SHELL
def test_a_shell_that_states_no_status_is_judged_by_its_words(make_phone, api):
    make_phone(api=api).shell.states_status = False
    phone = find_phone()
    assert phone.shell("echo one") == (None, "one", "")
    assert [phone.ask(command) for command in ("echo one", "no-such-tool", "cat absent")] == [
        "one",
        None,
        None,
    ]


def test_a_cable_that_is_back_already_was_still_pulled(standin):
    with find_phone().stream("echo started; sleep 60") as stream:
        lines = stream.lines()
        next(lines)
        standin.unplug()
        standin.plug()
        with pytest.raises(PhoneGoneError):
            next(lines)


def test_a_hung_command_times_out(standin):
    with pytest.raises(PhoneTimeoutError):
        find_phone().shell("sleep 60", timeout=0.1)


def test_files_go_both_ways_unchanged(make_phone):
    make_phone(api=22)
    phone, content = find_phone(), bytes(range(256)) * 1000
    with phone.sync() as sync:
        sync.push(content, "/data/local/tmp/a b", check=True)
        assert sync.read_bytes("/data/local/tmp/a b") == content
    with phone.binary(["cat", "/data/local/tmp/a b"]) as stream:
        assert b"".join(stream.chunks()) == content

"""The record of failed attempts, from a state.db that Hermes' own code wrote."""

import json
import time
import uuid
from copy import deepcopy

import pytest
from hermes_state import SessionDB

from rig.conversing import GROUP, GUEST, OWNER

pytestmark = pytest.mark.both_hermes

STILL = "the login is still broken"
SUMMARY = {"role": "user", "content": "[CONTEXT COMPACTION] Work on the login."}


def edit(path, result='{"success": true}'):
    return "patch", {"path": path, "old_string": "a", "new_string": "b"}, result


def run(command):
    return "terminal", {"command": command}, '{"output": "", "exit_code": 0}'


def exchange(text, *calls):
    messages = [{"role": "user", "content": text}]
    for name, arguments, result in calls:
        call = {
            "id": uuid.uuid4().hex,
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "content": result, "tool_call_id": call["id"]})
    return [*messages, {"role": "assistant", "content": "The cause was surely a race. Fixed."}]


FIRST = exchange("the login gives a 500", edit("app/[id]/auth.py"), run("cat auth.py"))
SECOND = exchange("still not working", run("npm run migrate"))


@pytest.fixture
def desk(home, converse, tmp_path):
    """A conversation in a repository, whose history `save` writes."""
    database, chat = SessionDB(home / "state.db"), converse()
    chat.now, chat.database, chat.cwd = time.time(), database, str(tmp_path / "shop")
    (tmp_path / "shop" / ".git").mkdir(parents=True)

    def save(session, messages, source="cli", age=3_600, **origin):
        database.create_session(session, source, **{"cwd": chat.cwd} | origin)
        for index, message in enumerate(messages):
            database.append_message(session, **message, timestamp=chat.now - age + index / 100)

    def record(text, **who):
        note = chat.say(text, **{"cwd": chat.cwd} | who)
        assert "failed attempts" not in chat.dropped
        lines = note.partition("Already tried")[2].split("\n")[1:]
        return [line.partition(": ")[2] for line in lines if line[:1].isdigit()]

    chat.save, chat.record = save, record
    yield chat
    database.close()


def test_a_new_conversation_gets_the_facts_once(desk):
    desk.save("before", FIRST + SECOND)
    assert desk.record(STILL, cwd=desk.cwd + "/src") == [
        'changed `app/[id]/auth.py`; the user: "still not working"',
        f'ran `npm run migrate`; the user: "{STILL}"',
    ]
    assert "race" not in desk.history[0]["api_content"]
    desk.save("now", exchange(STILL), age=10)
    assert desk.record("still not working") == []


@pytest.mark.parametrize(
    ("first", "then", "now"),
    [
        ("Die Anmeldung stürzt ab", "geht immer noch nicht", "Die Anmeldung geht immer noch nicht"),
        ("el formulario da error", "sigue igual", "el formulario sigue sin funcionar"),
        ("o cadastro dá erro", "não funcionou", "o cadastro ainda não funciona"),
        ("корзина падает", "не помогло", "корзина всё ещё не работает"),
        ("登录报错了", "还是不行", "登录还是报错"),
        ("ログインでエラーが出る", "まだ直ってない", "ログインがまだ動かない"),
        ("the login gives a 500", "same error", "it's still broken"),
    ],
)
def test_each_language(desk, first, then, now):
    desk.save("before", exchange(first, edit("a.py")) + exchange(then, edit("b.py")))
    assert len(desk.record(now)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "the CSV export is still broken",
        "the upload still gives a 500",
        "add a logout button",
        "there is a bug",
        "hi",
    ],
)
def test_another_subject_gets_nothing(desk, text):
    desk.save("before", FIRST + SECOND)
    assert desk.record(text) == []


@pytest.mark.parametrize("later", [False, True])
def test_a_success_closes_it(desk, later):
    desk.save("before", FIRST + SECOND)
    desk.save("later" if later else "before", exchange("the login works now, thanks"), age=60)
    assert desk.record(STILL) == []


def test_other_work_in_between_neither_closes_it_nor_joins_it(desk):
    aside = exchange("add a footer with our address", edit("footer.html")) + exchange("that worked")
    desk.save("before", FIRST + SECOND + aside)
    record = desk.record(STILL)
    assert (len(record), "footer" in str(record)) == (2, False)


def test_a_step_before_the_report_belongs_to_the_attempt(desk):
    desk.save("before", FIRST + exchange("deploy it", run("make deploy")) + SECOND)
    assert desk.record(STILL)[0].startswith("changed `app/[id]/auth.py`; ran `make deploy`")


def test_a_pasted_error_tells_one_trouble_from_another(desk):
    def pasted(error):
        return (
            f'still failing\n```\nTraceback (most recent call last):\n  File "a.py"\n{error}\n```'
        )

    desk.save("before", exchange("sort the cart", edit("a.py")) + exchange(pasted("KeyError: sku")))
    desk.save("before", exchange("rename the invoices", edit("b.py")), age=60)
    assert desk.record("The export: " + pasted("KeyError: locale")) == []
    desk.start_over()
    assert "a.py" in desk.record(pasted("KeyError: sku"))[0]


def test_no_to_a_question_is_no_failure(desk):
    asking = [*FIRST[:-1], {"role": "assistant", "content": "Shall I commit it?"}]
    desk.save("before", asking + exchange("no, leave it"))
    assert desk.record("there is an error in the login #debugging") == []


def test_an_ordinary_turn_does_not_open_the_history(converse, home):
    (home / "state.db").write_text("not a database" * 100)
    chat = converse()
    chat.say("add a logout button")
    assert "failed attempts" not in chat.dropped
    chat.say(STILL)
    assert "cannot search state.db" in chat.dropped["failed attempts"]


def test_it_is_sent_after_compaction_and_not_before(desk):
    third = exchange("still not working", edit("session.py"))
    desk.save("now", FIRST + SECOND + third)
    desk.history = FIRST + SECOND + third
    assert desk.record("same error") == []
    desk.database.archive_and_compact("now", deepcopy([FIRST[0], SUMMARY, *third]))
    desk.history = [FIRST[0], SUMMARY, *third]
    assert desk.record("the CSV export is still broken") == []
    assert [line.split(";")[0] for line in desk.record("same error")] == [
        "changed `app/[id]/auth.py`",
        "ran `npm run migrate`",
    ]


def test_asking_for_another_try_after_compaction_is_enough(desk):
    desk.save("now", FIRST)
    desk.history = FIRST
    assert desk.record("still not working") == []
    desk.save("now", SECOND, age=60)
    desk.history = [SUMMARY]
    assert desk.record("try something else") == [
        'changed `app/[id]/auth.py`; the user: "still not working"',
        'ran `npm run migrate`; the user: "try something else"',
    ]


@pytest.mark.parametrize("before", ["don't touch the ledger folder", "what is a monad?"])
def test_a_first_report_after_mere_talk_opens_its_own_trouble(desk, before):
    desk.save("now", exchange(before) + FIRST + SECOND)
    desk.history = [SUMMARY]
    note = desk.say("same error", cwd=desk.cwd)
    assert 'Already tried for "the login gives a 500"' in note


def test_only_the_same_repository_and_the_last_two_weeks_count(desk, tmp_path):
    desk.save("elsewhere", FIRST + SECOND, cwd=str(tmp_path / "blog"))
    desk.save("old", FIRST + SECOND, age=15 * 86_400)
    desk.save("cron", FIRST + SECOND, source="cron")
    assert desk.record(STILL) == []
    desk.save("editor", FIRST + SECOND, source="acp", cwd=None, model_config={"cwd": desk.cwd})
    desk.start_over()
    assert len(desk.record(STILL)) == 2


def test_others_get_only_their_own_conversation(desk):
    desk.save("local", FIRST + SECOND)
    desk.save("guest", FIRST + SECOND, source="telegram", user_id="2", chat_id="22")
    for who in (OWNER, GUEST, GROUP):
        desk.start_over()
        assert desk.record(STILL, **who) == []
    desk.start_over("guest")
    assert desk.record(STILL, **GUEST, shared=True) == []
    assert len(desk.record(STILL, **GUEST)) == 2


def test_forget_and_the_switch_stop_it(desk):
    desk.save("before", FIRST + SECOND)
    desk.set(attempts=False)
    assert desk.record(STILL) == []
    desk.set(attempts=True)
    desk.profile.store.forget("local")
    assert desk.record(STILL) == []
    desk.save("after", exchange("login fails", edit("new.py")), age=-60)
    desk.start_over()
    assert desk.record(STILL) == [f'changed `new.py`; the user: "{STILL}"']


def test_an_edit_that_failed_is_no_change(desk):
    desk.save("before", exchange("the login gives a 500", edit("a.py", '{"error": "no match"}')))
    assert desk.record(STILL) == []


@pytest.mark.parametrize(
    "command",
    [
        "PGPASSWORD=hunter psql",
        "export STRIPE_SECRET_KEY='hunter two'",
        "mysql -u root -phunter shop",
        "curl -u ann:hunter localhost",
        "curl -H 'X-Api-Key: hunter' localhost",
        "curl -H 'Authorization: Bearer hunterhunterhunter' localhost",
        'curl -d \'{"password": "hunter"}\' localhost',
        "deploy --api-token hunter",
        "psql postgres://ann:hunter@db/shop",
    ],
)
def test_secrets_are_masked(desk, command):
    desk.save("before", exchange("the login gives a 500", run(command)))
    (line,) = desk.record(STILL)
    assert command.split()[0][:6] in line
    assert "hunter" not in line


def test_a_long_record_keeps_the_latest_and_fits(desk):
    tries = [exchange("still not working", run(f"make {n} " + "x " * 99)) for n in range(30)]
    desk.save("before", FIRST + [message for each in tries for message in each])
    assert desk.record(STILL)[-1].startswith("ran `make 29 ")

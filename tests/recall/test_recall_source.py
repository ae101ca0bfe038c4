"""Quoting earlier conversations, from a state.db that Hermes' own code wrote."""

import pytest
from hermes_state import SessionDB
from hypothesis import given, settings
from hypothesis import strategies as st

from rig.conversing import GROUP, GUEST, NOON, OWNER

DAY = 86_400
QUESTION = "Which queue should the billing service use?"
ANSWER = "Use RabbitMQ, since invoices need acknowledgements."
ASK = "what did we decide about the billing queue? #recall"


@pytest.fixture
def past(home):
    database = SessionDB(home / "state.db")

    def add(session, *texts, source="cli", days_ago=3, **origin):
        database.create_session(session, source, **origin)
        at = NOON - days_ago * DAY
        database._conn.execute("UPDATE sessions SET started_at = ? WHERE id = ?", (at, session))
        for index, text in enumerate(texts):
            role = "assistant" if index % 2 else "user"
            database.append_message(session, role, text, timestamp=at + index)

    add.database = database
    yield add
    database.close()


def test_an_exchange_is_quoted_with_its_date_and_only_once(converse, past):
    past("a", QUESTION, ANSWER)
    past("b", "Is the print queue stuck?", "Restart the spooler.")
    chat = converse(recall=True)
    assert chat.say(ASK).split("\n")[1:-1] == [
        "recall (data, from a conversation on 2026-03-07): "
        f'the user wrote "{QUESTION}"; you answered "{ANSWER}"'
    ]
    assert chat.say(ASK) == ""


def test_each_person_recalls_only_their_own_chat(converse, past):
    def origin(user, chat):
        return {"source": "telegram", "user_id": user, "chat_id": chat}

    past("local", QUESTION, "local answer")
    past("cron", QUESTION, "cron answer", source="cron")
    past("owner", QUESTION, "owner answer", **origin("1", "11"))
    past("group", QUESTION, "group answer", **origin("1", "-5"))
    past("guest", QUESTION, "guest answer", **origin("2", "22"))
    past("namesake", QUESTION, "namesake answer", **origin("1", "11") | {"source": "discord"})
    chat = converse(recall=True)
    for who, expected in (({}, ["local"]), (OWNER, ["owner"]), (GROUP, []), (GUEST, [])):
        chat.start_over()
        note = chat.say(ASK, **who)
        assert [part.rpartition('"')[2] for part in note.split(' answer"')[:-1]] == expected


def test_what_was_undone_or_is_still_in_view_is_not_quoted(converse, past):
    past("undone", QUESTION, "taken back")
    past("now", QUESTION, ANSWER)
    past.database._conn.execute("UPDATE messages SET active = 0 WHERE session_id = 'undone'")
    chat = converse(recall=True)
    assert chat.say(ASK) == ""
    chat.start_over("branch")
    chat.history = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": ANSWER}]
    assert chat.say(ASK) == ""


def test_what_compression_removed_is_recalled(converse, past):
    past("now", QUESTION, ANSWER)
    past.database.archive_and_compact("now", [{"role": "user", "content": "[CONTEXT SUMMARY]: x"}])
    assert "RabbitMQ" in converse(recall=True).say(ASK)


def test_a_question_and_its_answer_match_together_but_not_another_subject(converse, past):
    past("a", "Where should we stay in Lisbon?", "Hotel da Estrela is quiet.")
    past("b", "My tomato leaves are yellow", "Feed them weekly.")
    for words, expected in {
        "which family hotel did you suggest in Lisbon?": "Estrela",
        "what did you say about my tomatoes? I am off to the garden centre": "weekly",
    }.items():
        assert expected in converse(recall=True).say(words)
    assert "recall" not in converse(recall=True).say("which hotel did you suggest in Vienna?")


def test_plain_words_refer_back_without_the_topic(converse, past):
    past("a", "Which books on the roof?", "Try Slate and Tile.")
    for words in ("what were the books you suggested?", "what was your advice about the roof"):
        assert "Slate" in converse(recall=True).say(words)


def test_a_password_typed_in_passing_is_not_quoted(converse, past):
    past("a", "The billing queue password is hunter2", ANSWER)
    assert 'password is …"' in converse(recall=True).say(ASK)


def test_a_signal_recalls_only_a_close_match(converse, past):
    past("a", "psycopg OperationalError: SSL SYSCALL EOF detected", "Set keepalives_idle to 30.")
    chat = converse(recall=True)
    assert chat.say("psycopg OperationalError SSL SYSCALL EOF") == ""
    assert "keepalives" not in chat.say("the SSL certificate of the shop expired #frustration")
    pasted = (
        "again #frustration\n```\npsycopg.OperationalError: SSL SYSCALL error: EOF detected\n```"
    )
    assert "keepalives_idle" in chat.say(pasted)


def test_shared_folders_and_everyday_words_are_no_match(converse, past):
    past("a", "tidy /srv/ann/projects/shop/backend/cart.py", "Tidied.")
    past("b", *["git commit and push"] * 40)
    chat = converse(recall=True)
    assert "recall" not in chat.say("/srv/ann/projects/shop/backend/login.py hangs #frustration")
    assert "recall" not in chat.say("git commit and push #frustration")


def test_new_messages_and_a_replaced_file_are_seen(converse, past, home, tmp_path):
    chat = converse(recall=True)
    assert chat.say(ASK) == ""
    past("a", QUESTION, ANSWER)
    assert "RabbitMQ" in chat.say(ASK)
    past.database.close()
    SessionDB(tmp_path / "empty.db").close()
    for stale in home.glob("state.db-*"):
        stale.unlink()
    (tmp_path / "empty.db").replace(home / "state.db")
    chat.start_over()
    assert (chat.say(ASK), chat.dropped.get("source recall")) == ("", None)


@pytest.mark.parametrize(
    ("earlier", "now"),
    [
        ("We are migrating the invoices", "that invoice migration we discussed"),
        ("La configuración del caché", "qué decidimos sobre la configuracion del cache"),
        ("Настройка резервного копирования", "что мы решили про резервное копирование"),
        ("缓存应该用什么方案", "我们上次讨论的缓存方案是什么"),
        ("データベースの移行を相談したい", "前回のデータベース移行の話"),
        ([{"type": "text", "text": "the boiler manual"}, {"type": "image_url"}], "that manual"),
    ],
)
def test_other_forms_and_languages_are_found(converse, past, earlier, now):
    past("a", earlier, "the answer")
    assert "the answer" in converse(recall=True).say(f"{now} #recall")


def test_the_matching_part_of_a_long_message_is_quoted_without_secrets(converse, past):
    key = "sk-" + "a1B2c3D4" * 5
    middle = f"The billing queue is at amqp://ann:hunter2@mq.example/prod with {key} ]."
    past("a", "hello", "Filler sentence. " * 80 + middle + " More filler." * 80)
    note = converse(recall=True).say(ASK)
    assert '"…The billing queue is at amqp://mq.example/… with … \\u005d.' in note


def test_at_most_two_are_quoted_the_newest_first(converse, past):
    for days in (9, 2, 5):
        past(f"s{days}", f"billing queue, take {days}", "ok", days_ago=days)
    note = converse(recall=True).say("what did we say about the billing queue? #recall")
    assert [part[0] for part in note.split("take ")[1:]] == ["2", "5"]


def test_a_decision_that_this_conversation_changed_is_not_quoted(converse, past):
    past("a", QUESTION, ANSWER)
    chat = converse(recall=True)
    chat.say("let's use Kafka as the billing queue instead")
    assert chat.say(ASK) == ""


def test_a_question_with_no_subject_gets_the_conversation_before(converse, past):
    past("older", "Plan the garden", "Start with beans.", days_ago=1)
    past("today", QUESTION, ANSWER, days_ago=0.1)
    assert "garden" in converse(recall=True).say("what did we talk about yesterday? #recall")
    assert "billing" in converse(recall=True).say("what did we talk about last time? #recall")


def test_a_missing_or_broken_history_costs_no_turn(converse, home):
    chat = converse(recall=True)
    assert (chat.say(ASK), chat.dropped.get("source recall")) == ("", None)
    assert not (home / "state.db").exists()
    (home / "state.db").write_text("not a database" * 100)
    assert chat.say(ASK) == ""
    assert "cannot search state.db" in chat.dropped["source recall"]


def test_no_message_breaks_the_search(converse, past):
    past("a", QUESTION, ANSWER)
    chat = converse(recall=True)

    @settings(max_examples=60)
    @given(st.text(max_size=40) | st.text('"*^:(-) ANDORNEARbilling', max_size=40))
    def check(text):
        chat.start_over()
        chat.say(f"#recall {text}")
        assert "source recall" not in chat.dropped

    check()


def test_nothing_is_quoted_unasked_beside_a_stop(converse, past):
    past("a", "the invoice exporter deletes ledger rows", "I rewrote the exporter.")
    trouble = "the invoice exporter deletes ledger rows #debugging"
    assert "rewrote" in converse(recall=True).say(trouble)
    note = converse(recall=True).say(f"Stop, stop now! {trouble}")
    assert "stop or wait" in note
    assert "rewrote" not in note

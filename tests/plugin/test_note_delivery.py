import base64
import json
import socket
import subprocess
import time

import httpx
import pytest

from hermes_attune.hermes.probe.scratch import extends
from hermes_attune.services.profile import Profile
from hermes_attune.signals.nudges import NUDGES
from hermes_attune.store import journal
from hermes_attune.store.mutes import all_muted
from rig.hermes import notes_in, user_texts

ANGRY = "this stupid thing still won't compile, I've been at this for hours"
HURRIED = "urgent, I need the restart command asap, prod is down"
CALM = "list the files in src"
NUDGE = NUDGES["frustration"]
PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
NEIGHBOUR = """
def register(ctx):
    ctx.register_hook("pre_llm_call", lambda **_: "A neighbour's line.")
    ctx.register_middleware("llm_request", lambda request, **_: {"request": {**request, "seed": 7}})
"""

pytestmark = pytest.mark.both_hermes


def entries(rig):
    return journal.since(rig.profile().store, 0)


def assert_prefix_is_stable(requests):
    assert len(requests) > 1
    assert all(extends(later, requests[n]) for n, later in enumerate(requests[1:]))


def test_three_turns_get_their_own_notes_and_keep_the_prefix(hermes):
    for text in (ANGRY, HURRIED, CALM):
        hermes.say(text)
    first, second, third = user_texts(hermes.requests[-1])
    assert first == f"{ANGRY}\n\n{entries(hermes)[0].note}"
    assert NUDGE in first
    assert NUDGES["urgency"] in second and NUDGE not in second
    assert third == CALM
    assert_prefix_is_stable(hermes.requests)
    assert "attune" not in hermes.requests[0]["messages"][0]["content"]
    assert hermes.refused == []


def test_hermes_stores_the_users_words_without_the_note(hermes):
    hermes.say(ANGRY)
    code = f"result = agents[{hermes.session!r}]._session_db.get_messages({hermes.session!r})"
    assert hermes.execute(code)[0]["content"] == ANGRY


def test_the_note_arrives_after_an_interrupted_turn(hermes):
    hermes.say("fix the build", interrupt=True)
    hermes.say(ANGRY)
    assert hermes.last_message.count(NUDGE) == 1
    assert "".join(user_texts(hermes.requests[-1])).count("Local time") == 1
    assert entries(hermes)[-1].delivered
    hermes.say(CALM)
    assert_prefix_is_stable(hermes.requests[-2:])


def test_an_image_turn_gets_its_note_once_with_a_marker_resolved(hermes):
    hermes.configure({"model": {"supports_vision": True}})
    hermes.model.answer = lambda body: "Done." if body.get("tools") else "WebSocket proxy"
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}}
    text = ANGRY + ". use {{the nginx thing for websockets}}"
    hermes.say([{"type": "text", "text": text}, image])
    hermes.say(CALM)
    sent = json.dumps(hermes.requests[0]["messages"])
    assert PIXEL in sent
    assert (sent.count(NUDGE), sent.count("WebSocket proxy")) == (1, 1)
    assert_prefix_is_stable(hermes.requests)


@pytest.mark.parametrize("api_mode", ["anthropic_messages", "codex_responses"])
def test_the_note_arrives_after_an_interruption_in_other_api_shapes(hermes, api_mode):
    hermes.say("fix the build", interrupt=True, api_mode=api_mode)
    hermes.say(ANGRY)
    assert json.dumps(hermes.requests[-1]).count(NUDGE) == 1


def test_an_echoed_note_is_taken_out_of_the_reply(hermes):
    hermes.model.answer = lambda body: notes_in(user_texts(body)[-1])[0] + "\n\nTry this."
    assert hermes.say(ANGRY) == "Try this."


@pytest.mark.parametrize("platform", ["cron", "subagent"])
def test_automated_turns_get_only_the_clock(hermes, platform):
    hermes.say("urgent, keeps failing", platform=platform)
    (line,) = hermes.last_note.split("\n")[1:-1]
    assert line.startswith("Local time: ")
    assert entries(hermes) == []


def test_a_background_review_gets_no_note_and_sees_that_the_old_nudge_was_passing(hermes):
    hermes.say(ANGRY)
    hermes.execute(
        f"agents[{hermes.session!r}]._spawn_background_review("
        f"messages_snapshot=list(histories[{hermes.session!r}]), review_memory=True)\n"
        "[each.join(60) for each in threading.enumerate() if each.name.startswith('bg-review')]"
    )
    outburst, review_prompt = user_texts(hermes.requests[-1])
    assert notes_in(review_prompt) == []
    assert "For this message only" in notes_in(outburst)[0]
    assert len(entries(hermes)) == 1


def test_a_chinese_message_gets_a_note_that_orders_no_language(hermes):
    hermes.say("烦死了，怎么还是不行，改了三遍了还是同样的错误")
    assert NUDGE in hermes.last_note
    assert hermes.last_note.isascii()


def test_the_gateway_judges_only_the_senders_words(hermes):
    hermes.chat("hello")
    quote = {"reply_to_text": ANGRY, "reply_to_message_id": "1"}
    hermes.chat(CALM, event=quote)
    assert ANGRY in hermes.last_message and hermes.last_note == ""
    hermes.chat(ANGRY)
    hermes.chat("/retry")
    assert hermes.last_message.count(NUDGE) == 1
    assert "in a row" not in hermes.last_message


def test_a_branch_keeps_a_note_that_had_to_be_put_back(hermes):
    hermes.script(400)
    hermes.chat("fix the build")
    hermes.chat(ANGRY)
    hermes.chat("/branch")
    hermes.chat(CALM)
    assert "".join(user_texts(hermes.requests[-1])[:-1]).count(NUDGE) == 1
    assert_prefix_is_stable(hermes.requests[-2:])


def test_a_background_task_from_a_chat_is_left_alone(hermes):
    hermes.say(ANGRY, session=f"bg_{hermes.session}", platform="telegram", user_id="1")
    assert hermes.last_message == ANGRY


def test_compression_within_an_image_turn_keeps_its_note(hermes):
    hermes.configure({"model": {"supports_vision": True}})
    for number in range(14):
        hermes.say(f"part {number}: " + "lorem ipsum " * 2000)
    hermes.script(413)
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}}
    hermes.say([{"type": "text", "text": ANGRY}, image])
    refused, answered = hermes.requests[-2:]
    assert len(answered["messages"]) < len(refused["messages"])
    assert json.dumps(answered).count(NUDGE) == 1


def test_gateway_timestamps_do_not_lose_an_earlier_note(hermes):
    hermes.configure({"gateway": {"message_timestamps": {"enabled": True}}})
    hermes.chat(ANGRY)
    hermes.chat(CALM)
    assert [text.count(NUDGE) for text in user_texts(hermes.requests[-1])] == [1, 0]


def test_in_a_shared_thread_each_member_is_judged_alone(hermes):
    thread = {"chat_type": "group", "thread_id": "7"}
    hermes.chat(ANGRY, **thread)
    assert NUDGE in hermes.last_note
    hermes.chat(CALM, user="2", name="Bob", **thread)
    assert len(user_texts(hermes.requests[-1])) == 2
    assert NUDGE not in hermes.last_message
    assert "frustration" not in hermes.chat("/attune why", **thread)[0]


def test_slash_commands_in_the_gateway_know_their_sender(hermes):
    hermes.set(owners=["telegram:1"])
    other = {"user": "2", "name": "Bob", "chat_id": "2"}
    hermes.chat(ANGRY)
    assert "telegram:1, an owner" in hermes.chat("/attune")[0]
    assert "telegram:2, not an owner" in hermes.chat("/attune", **other)[0]
    assert "No turn" in hermes.chat("/attune why", **other)[0]
    assert hermes.last_note in hermes.chat("/attune why")[0]
    hermes.chat("/attune mute")
    hermes.chat(HURRIED)
    assert hermes.last_message == HURRIED


def test_a_slash_command_from_nobody_in_a_gateway_does_nothing(hermes):
    hermes.chat(ANGRY)
    code = (
        "from hermes_cli.plugins import get_plugin_command_handler\n"
        "result = get_plugin_command_handler('attune')('forget')"
    )
    assert "cannot tell who is asking" in hermes.execute(code, "chat")
    assert len(entries(hermes)) == 1
    hermes.say(ANGRY)
    assert "Erased 1" in hermes.execute(code, "agent")


def test_a_slash_command_from_a_routed_chat_acts_on_that_chats_profile(hermes):
    routed = hermes.home / "profiles" / "routed"
    routed.mkdir(parents=True)
    assert "Muted" in hermes.chat("/attune mute", profile="routed")[0]
    assert all_muted(hermes.profile().store) == []
    assert len(all_muted(Profile.at(routed).store)) == 1


def test_each_profile_of_one_process_has_its_own_settings_and_store(hermes, tmp_path):
    work = tmp_path / "profiles" / "work"
    work.mkdir(parents=True)
    own = {"signals": {"custom": {"x": {"patterns": ["list"], "nudge": "Work profile."}}}}
    plugins = {"enabled": ["attune"], "entries": {"attune": {"settings": own}}}
    config = {**hermes.config, "plugins": plugins}
    (work / "config.yaml").write_text(json.dumps(config))
    hermes.say(CALM)
    hermes.execute(
        "import hermes_constants as constants\n"
        f"token = constants.set_hermes_home_override({str(work)!r})\n"
        f"try: say({hermes.session + 'w'!r}, {CALM!r}, {{}}, None)\n"
        "finally: constants.reset_hermes_home_override(token)"
    )
    assert ["Work profile." in user_texts(each)[-1] for each in hermes.requests] == [False, True]
    assert len(entries(hermes)) == 1
    assert (work / "attune" / "attune.db").exists()


def test_the_cli_resumes_with_the_same_bytes_beside_another_plugin(fresh_hermes):
    folder = fresh_hermes.home / "plugins" / "neighbour"
    folder.mkdir(parents=True)
    (folder / "plugin.yaml").write_text("name: neighbour\n")
    (folder / "__init__.py").write_text(NEIGHBOUR)
    fresh_hermes.configure({"plugins": {"enabled": ["attune", "neighbour"]}})
    _, session = fresh_hermes.cli_turn(ANGRY)
    fresh_hermes.cli_turn(HURRIED, resume=session)
    for text in user_texts(fresh_hermes.requests[-1]):
        assert (len(notes_in(text)), text.count("A neighbour's line.")) == (1, 1)
    assert fresh_hermes.requests[-1]["seed"] == 7
    assert_prefix_is_stable(fresh_hermes.requests)


@pytest.fixture
def api_server(fresh_hermes):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    key = base64.b16encode(b"a key for this test alone").decode()
    options = {"ENABLED": "true", "HOST": "127.0.0.1", "PORT": str(port), "KEY": key}
    env = fresh_hermes.env | {f"API_SERVER_{name}": value for name, value in options.items()}
    command = [fresh_hermes.python, "-m", "hermes_cli.main", "gateway", "run"]
    address, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Bearer {key}"}
    with (
        fresh_hermes.output.open("ab") as log,
        subprocess.Popen(command, env=env, cwd=fresh_hermes.cwd, stdout=log, stderr=log) as server,
        httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client,
    ):
        try:
            while server.poll() is None:
                try:
                    client.get("/health")
                    break
                except httpx.ConnectError:
                    time.sleep(0.1)
            yield client
        finally:
            server.kill()


def test_the_api_server_keeps_notes_and_streams_a_receipt_once(fresh_hermes, api_server):
    def ask(*texts, **headers):
        roles = ("user", "assistant", "user")
        messages = [{"role": r, "content": text} for r, text in zip(roles, texts, strict=False)]
        reply = api_server.post(
            "/v1/chat/completions", json={"messages": messages}, headers=headers
        )
        return reply.json()["choices"][0]["message"]["content"]

    session = {"X-Hermes-Session-Id": "one"}
    ask(ANGRY, **session)
    ask(CALM, **session)
    ask(HURRIED, ask(HURRIED), CALM)
    for pair in (fresh_hermes.requests[:2], fresh_hermes.requests[2:]):
        assert [len(notes_in(text)) for text in user_texts(pair[1])] == [1, 0]
        assert_prefix_is_stable(pair)

    fresh_hermes.model.answer = lambda body: "Done." if body.get("tools") else "WebSocket proxy"
    marked = [{"role": "user", "content": "set up {{the nginx thing for websockets}}"}]
    events = api_server.post("/v1/chat/completions", json={"messages": marked, "stream": True})
    chunks = [json.loads(line[5:]) for line in events.text.split("\n") if line[:7] == "data: {"]
    streamed = "".join(each["choices"][0]["delta"].get("content") or "" for each in chunks)
    assert streamed == 'Done.\n\n↳ read "the nginx thing for websockets" as WebSocket proxy'

"""Runs inside a Hermes process for as long as the tests need it.

Reads one JSON job a line from standard input and answers on the original standard output.
What Hermes prints goes to standard error.
"""

import asyncio
import json
import os
import sys
import threading
import traceback

answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
os.dup2(2, 1)
jobs = os.fdopen(os.dup(0), encoding="utf-8")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

agents, histories = {}, {}
gateway = None


def build_agent(session, options):
    from hermes_cli.config import load_config
    from hermes_cli.tools_config import _get_platform_tools
    from hermes_state import SessionDB
    from run_agent import AIAgent

    config = load_config()
    model = config["model"]
    defaults = {
        "model": model["default"],
        "provider": "custom",
        "base_url": model["base_url"],
        "api_key": model["api_key"],
        "api_mode": model.get("api_mode"),
        "platform": "cli",
        "quiet_mode": True,
        "session_id": session,
        "session_db": SessionDB(),
        "enabled_toolsets": sorted(_get_platform_tools(config, "cli")),
    }
    return AIAgent(**{**defaults, **options})


def say(session, text, options, interrupt_file):
    if session not in agents:
        agents[session] = agent = build_agent(session, options)
        histories[session] = agent._session_db.get_messages_as_conversation(session)
    agent = agents[session]
    if interrupt_file:
        threading.Thread(target=interrupt_once, args=(agent, interrupt_file), daemon=True).start()
    result = agent.run_conversation(text, conversation_history=histories[session])
    histories[session] = result["messages"]
    return result.get("final_response")


def interrupt_once(agent, path):
    while not os.path.exists(path):  # noqa: PTH110
        threading.Event().wait(0.02)
    agent.interrupt()


class Gateway:
    """The real GatewayRunner, behind an in-memory adapter that poses as Telegram."""

    def __init__(self):
        from gateway.config import Platform, PlatformConfig
        from gateway.platforms.base import BasePlatformAdapter, SendResult
        from gateway.run import GatewayRunner
        from hermes_cli.plugins import discover_plugins

        self.shown = shown = []

        class Adapter(BasePlatformAdapter):
            async def connect(self, **_):
                return True

            async def disconnect(self):
                pass

            async def get_chat_info(self, chat_id):
                return {"name": chat_id, "type": "dm"}

            async def send(self, chat_id, content, *_, **__):
                shown.append(content)
                return SendResult(success=True, message_id=str(len(shown) - 1))

            async def edit_message(self, chat_id, message_id, content, **_):
                shown[int(message_id)] = content
                return SendResult(success=True, message_id=message_id)

        os.environ["HERMES_EXEC_ASK"] = "1"  # as `hermes gateway` does
        discover_plugins()
        self.platform = Platform.TELEGRAM
        self.runner = GatewayRunner()
        self.adapter = Adapter(PlatformConfig(enabled=True), self.platform)
        self.runner.adapters[self.platform] = self.adapter
        self.adapter.set_message_handler(self.runner._handle_message)
        self.count = 0

    async def receive(self, text, source, event):
        from gateway.platforms.base import MessageEvent, MessageType
        from gateway.session import SessionSource

        start = len(self.shown)
        self.count += 1
        origin = SessionSource(self.platform, **source)
        event["message_type"] = MessageType(event.get("message_type", "text"))
        message = MessageEvent(text=text, source=origin, message_id=str(self.count), **event)
        await self.adapter.handle_message(message)
        while self.adapter._active_sessions:
            await asyncio.sleep(0.01)
        return self.shown[start:]


loop = asyncio.new_event_loop()
threading.Thread(target=loop.run_forever, daemon=True).start()


def chat(text, source, event):
    async def receive():
        global gateway
        gateway = gateway or Gateway()
        return await gateway.receive(text, source, event)

    return asyncio.run_coroutine_threadsafe(receive(), loop).result(120)


def python(code):
    scope = {**globals(), "result": None}
    exec(code, scope)
    return scope["result"]


for line in jobs:
    job = json.loads(line)
    try:
        answer = {"result": globals()[job.pop("do")](**job)}
    except BaseException:
        answer = {"error": traceback.format_exc()}
    sys.stdout.flush()
    print(json.dumps(answer, default=str), file=answers, flush=True)
os._exit(0)

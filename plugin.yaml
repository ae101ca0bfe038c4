name: attune
version: 0.1.0
description: "Prepares each turn: steers the reply, resolves {{rough descriptions}}, brings in context and sends fewer tool tokens."
kind: standalone
license: MIT
# It needs only packages that Hermes brings, so Hermes has nothing to install for it.
python_runtime: external
provides_hooks:
  - pre_llm_call
  - transform_llm_output
  - on_session_end
  - post_api_request
  - pre_tool_call
  - post_tool_call
  - subagent_start
  - pre_gateway_dispatch
provides_middleware:
  - llm_execution
  - tool_execution
# Hermes' settings form shows only top-level keys. docs/settings.md has the ones below them.
config_schema:
  owners:
    type: list
    default: []
    description: 'Who gets private sources in a one-to-one chat, as in ["telegram:12345"].'
  budget_chars:
    type: int
    default: 2000
    description: The most characters added to one message.
  retention_days:
    type: int
    default: 30
    description: How long a turn's record is kept.
  signals:
    type: dict
    description: 'Steering by the state of a message, as in {"enabled": false}.'
  rules:
    type: dict
    description: 'Standing instructions, as in {"enforce": "remind"}.'
  markers:
    type: dict
    description: 'Resolving rough descriptions in double braces, as in {"timeout_s": 5}.'
  context_sources:
    type: dict
    description: 'What a note may draw on, as in {"system": {"enabled": true}}.'
  routing:
    type: dict
    description: 'Tool hints and folding, as in {"mode": "narrow"}.'
  proactive:
    type: dict
    description: 'Offers and alerts, as in {"enabled": true}.'
  caldav_password:
    type: secret
    env: ATTUNE_CALDAV_PASSWORD
    description: For a CalDAV calendar.
  github_token:
    type: secret
    env: ATTUNE_GITHUB_TOKEN
    description: For GitHub notifications. Without it, Hermes' own token is used.
  imap_password:
    type: secret
    env: ATTUNE_IMAP_PASSWORD
    description: For unread mail.
  hass_token:
    type: secret
    env: ATTUNE_HASS_TOKEN
    description: For health data from Home Assistant.
  neuroskill_token:
    type: secret
    env: ATTUNE_NEUROSKILL_TOKEN
    description: For health data from NeuroSkill.

name: attune
version: 0.1.0
description: "Prepares each turn: steers the reply, resolves {{rough descriptions}}, brings in context and sends fewer tool tokens."
kind: standalone
hooks:
  - pre_llm_call
  - transform_llm_output
  - post_api_request
  - pre_tool_call
  - post_tool_call
  - on_session_end
  - pre_gateway_dispatch

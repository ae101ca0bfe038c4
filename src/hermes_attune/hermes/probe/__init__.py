"""Running real Hermes against a loopback model: the demo, `doctor --wire` and the tests."""

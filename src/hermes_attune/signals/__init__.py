"""States, push-back and topics, and the nudges that they get."""

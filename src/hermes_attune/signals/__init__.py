"""States and topics, their nudges, fading and escalation."""

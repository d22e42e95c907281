"""The bridge to a real arm, its watchdog, its stand-ins and the tools that try them."""

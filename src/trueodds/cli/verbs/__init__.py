"""The verbs. Each is a Click command of the same name."""

#: In the order of --help, each with its module, which is imported only when it is needed.
VERBS = {
    "games": "games",
    "odds": "odds",
    "table": "analyses",
    "luck": "analyses",
    "best": "best",
    "compare": "analyses",
    "simulate": "simulate",
    "play": "play",
    "check": "logs",
    "fit": "logs",
    "tune": "logs",
    "seeds": "seeds",
    "report": "report",
    "explain": "analyses",
    "export": "export",
}

"""Plays a quest library through `questlab quest serve`, as a game engine would.

Usage: python3 quest_client.py QUESTLAB LIBRARY
"""

import json
import subprocess
import sys
from typing import Any


def play(program: str, library: str) -> None:
    command = [program, "quest", "serve", library]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as server:
        requests, replies = server.stdin, server.stdout
        assert requests and replies

        def send(**message: object) -> Any:
            print(json.dumps(message), file=requests, flush=True)
            return json.loads(replies.readline())

        json.loads(replies.readline())  # The greeting.
        reply = send(type="scores", scores={"agreeableness": 0.8})
        while reply["status"] == "playing":
            print(reply["objective"]["text"])
            reply = send(type="event", action=reply["objective"]["action"])
        print(reply["ending"]["text"] if reply["ending"] else reply["status"])


if __name__ == "__main__":
    play(*sys.argv[1:])

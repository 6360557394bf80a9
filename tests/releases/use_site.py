"""Does what only the site can do, and prints the passwords and tokens. It runs as a script, on the release's code."""

import json

from arena.service import posts
from arena.service.access import ORGANISER
from arena.service.accounts import credentials, signing_in
from arena.service.home import Home

PASSWORD = "only for the recorded home"

if __name__ == "__main__":
    home = Home.default()
    posts.save_about_text(home, ORGANISER, "A **recorded** course.", 0)
    posts.announce(home, ORGANISER, "Homework 1 is marked", "Well done, Ada Abara and team Blue.")
    posts.announce(home, ORGANISER, "The final", "It is on Friday.")
    tokens = {}
    for name in ("organiser", "tess", "aabara", "ddiaz"):
        signing_in.change_password(home, name, PASSWORD)
        tokens[name] = credentials.create_token(home, name, "recorded").token
    print(json.dumps({"password": PASSWORD, "tokens": tokens}, indent=2))

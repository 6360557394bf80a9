"""The site's users: their passwords, sessions, tokens and invitations."""

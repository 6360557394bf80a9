"""Python libraries for bots: requirements.txt, and installing wheels without running any of their code."""

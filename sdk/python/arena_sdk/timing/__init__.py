"""Works out, inside a bot, what the referee is charging it. docs/clock.md gives the rule."""

"""Playing a suite against an agent, with a scripted or simulated customer and canned tools."""

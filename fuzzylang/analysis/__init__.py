"""Questions about a rule base: is it sound, why did it decide so, and how well does it do."""

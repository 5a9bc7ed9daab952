"""Why a table of numbers is wrong: the usual slips, tried exactly."""

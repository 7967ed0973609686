"""From the reactions that MD finds to a mechanism whose rate constants come from rate theory."""

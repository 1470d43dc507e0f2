"""Learns the priors and the ranking model that ship with annotbot."""

"""Heads: each turns annotation into targets, and scores into annotation."""

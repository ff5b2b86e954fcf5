"""Utilities that know nothing about concept classes."""

"""The resource director, which spends a budget on teams and orders, and learns what works."""

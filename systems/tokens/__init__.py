"""Attack tokens in full: a pool for each kind of attack, sized by difficulty, with rests and theft."""

from rabble.systems.tokens.granting import TokenCount, TokenGranted, count_tokens
from rabble.systems.tokens.plugin import tokens_plugin
from rabble.systems.tokens.tuning import AttackTokens, TokenKind
from rabble.systems.tokens.vocabulary import has_token, release_token, request_token

__all__ = [
    "AttackTokens",
    "TokenCount",
    "TokenGranted",
    "TokenKind",
    "count_tokens",
    "has_token",
    "release_token",
    "request_token",
    "tokens_plugin",
]

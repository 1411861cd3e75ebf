"""Potash, Romanov and Rumshisky 2017: types and links of given components, by a joint pointer network."""

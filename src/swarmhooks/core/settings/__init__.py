"""Settings. Sections are plain dataclasses so that a hook process needs no pydantic to use them."""

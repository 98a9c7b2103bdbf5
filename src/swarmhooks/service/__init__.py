"""The thin client and the resident process, which is only an accelerator."""

"""The steps of reading a reply. `graphllm.tasks.parsing` puts them together."""

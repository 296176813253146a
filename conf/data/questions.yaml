# Your own questions, as JSON lines or a JSON array. See docs/questions.md.
_target_: graphllm.tasks.given.source.Questions
name: questions # its name in tables
path: null

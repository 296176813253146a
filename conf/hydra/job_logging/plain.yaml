# Notes go to stderr as plain lines, so stdout holds only results.
version: 1
disable_existing_loggers: false
handlers:
  console:
    class: logging.StreamHandler
    stream: ext://sys.stderr
root:
  level: WARNING
  handlers: [console]
loggers:
  graphllm:
    level: INFO

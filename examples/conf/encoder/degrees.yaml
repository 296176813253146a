degrees:
  _target_: degrees.Degrees

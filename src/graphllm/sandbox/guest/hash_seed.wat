;; A shared library whose constructor runs before CPython starts, and sets PYTHONHASHSEED=0.
;; componentize-py passes no environment on, so each build would order sets of strings differently.
(module
  (@dylink.0 (mem-info (memory 32 0)) (needed "libc.so"))
  (import "env" "memory" (memory 1))
  (import "env" "__memory_base" (global $base i32))
  (import "env" "setenv" (func $setenv (param i32 i32 i32) (result i32)))
  (data (global.get $base) "PYTHONHASHSEED\000\00")
  (func (export "__wasm_call_ctors")
    (drop
      (call $setenv
        (global.get $base)
        (i32.add (global.get $base) (i32.const 15))
        (i32.const 1)))))

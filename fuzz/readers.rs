//! Any bytes, split at form feeds into a domain, a problem and a plan, must not cause a panic.
#![no_main]

mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::exercise(bytes);
});

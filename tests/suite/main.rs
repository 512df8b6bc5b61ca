//! End-to-end and property tests, in one binary.

mod aar;
mod affect;
mod benchmark;
mod brute_force;
mod cases;
mod core_properties;
mod embedding;
mod engines;
mod field_cases;
mod folders;
mod guided;
mod hostile;
#[cfg(unix)]
mod lifted;
mod limits;
mod metrics;
mod misreads;
mod numeric;
mod object_fluents;
mod pasted;
mod plan_files;
mod planner;
mod player_model;
mod playtest;
mod quests;
mod random_dungeon;
mod random_numbers;
mod random_task;
mod reading;
mod real_data;
mod released;
mod runner;
mod show;
#[cfg(unix)]
mod slips;
mod slurm;
mod spaces;
mod stored;
mod study;
mod suites;
mod support;
mod temple;
mod workbench;
mod zelda;

//! End-to-end and property tests, in one binary.

mod aar;
mod affect;
mod benchmark;
mod brute_force;
mod cases;
mod core_properties;
mod engines;
mod hostile;
mod planner;
mod player_model;
mod playtest;
mod quests;
mod random_dungeon;
mod random_task;
mod reading;
mod real_data;
mod runner;
mod show;
mod spaces;
mod stored;
mod support;
mod temple;
mod workbench;
mod zelda;

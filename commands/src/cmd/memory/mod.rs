//! Commands for conclusions.

pub mod capture;
pub mod disable;
pub mod enable;
pub mod export;
pub mod forget;
pub mod import;
pub mod model;
pub mod recall;
pub mod repos;
pub mod reset;
pub mod retire;
pub mod review;
pub mod revise;

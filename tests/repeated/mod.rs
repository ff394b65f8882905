mod folk;
mod queries;

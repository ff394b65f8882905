mod continuous_signals;
mod language;

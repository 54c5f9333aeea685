"""One restore for many targets. A target proposes, and `runner` carries the proposal out."""

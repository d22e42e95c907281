"""Stand-ins for servos: bytes in and bytes out, with MuJoCo behind them and no clock."""

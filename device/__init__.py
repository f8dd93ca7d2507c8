"""Everything that speaks adb."""

"""litetop. The commands and their JSON are the public interface; every Python name is internal."""

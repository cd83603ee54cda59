"""Pictures. Python makes one SVG, which is both the still picture and the live one."""

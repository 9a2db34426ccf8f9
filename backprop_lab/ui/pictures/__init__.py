"""The pictures, one to a file. All but the network are bqplot charts."""

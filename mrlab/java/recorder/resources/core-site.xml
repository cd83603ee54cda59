<?xml version="1.0"?>
<!-- Every file system that coursework names is a folder on this computer.
     These are final, since a driver may add the settings of an installed Hadoop. -->
<configuration>
  <property><name>fs.file.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.webhdfs.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.swebhdfs.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.s3.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.s3a.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.s3n.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.gs.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.wasb.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.wasbs.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.abfs.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.abfss.impl</name><value>mrlab.MappedFileSystem</value><final>true</final></property>
  <property><name>fs.AbstractFileSystem.file.impl</name><value>mrlab.MappedFileSystem$ForFileContext</value><final>true</final></property>
  <property><name>fs.AbstractFileSystem.hdfs.impl</name><value>mrlab.MappedFileSystem$ForFileContext</value><final>true</final></property>
  <property><name>fs.AbstractFileSystem.webhdfs.impl</name><value>mrlab.MappedFileSystem$ForFileContext</value><final>true</final></property>
  <property><name>fs.AbstractFileSystem.swebhdfs.impl</name><value>mrlab.MappedFileSystem$ForFileContext</value><final>true</final></property>
</configuration>
